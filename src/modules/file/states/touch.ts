import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { change, unchanged } from '../../../engine/context/plan.ts';
import { absolutePath, followLinks, requireParent } from '../../../system/files/paths.ts';
import { timeArgs, touchFile } from '../touch.ts';

export const touch = defineState({
  summary: 'Make an empty file, or set the times of one that exists.',
  details: 'Without `atime` or `mtime`, every run sets the times to now and reports that, as in Salt.',
  args: { ...timeArgs, makedirs: arg.flag('Make missing parent folders.') },
  strictArgs: true,
  place: atName,
  async plan(args, { host }) {
    const name = await absolutePath(host, args.name);
    const destination = await followLinks(host, name);
    const { found } = destination;
    const apply = async (): Promise<void> => {
      if (!found) await requireParent(host, name, args.makedirs);
      await touchFile(host, destination, args);
    };
    if (!found)
      return change({ new: name }, apply, {
        would: `File ${name} is set to be created`,
        done: `Created empty file ${name}`,
      });
    const given = (['atime', 'mtime'] as const).filter((time) => args[time] !== undefined);
    if (given.length > 0 && given.every((time) => args[time] === Math.floor(found[time]))) {
      return unchanged(`File ${name} exists and has the correct times`);
    }
    const plan = change({ touched: name }, apply, {
      would: `Times set to be updated on file ${name}`,
      done: `Updated times on ${found.kind === 'directory' ? 'directory' : 'file'} ${name}`,
    });
    return { ...plan, always: given.length === 0 };
  },
});
