import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { change, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import { withoutLastSlash } from '../../../engine/host/path.ts';
import { move } from '../../../system/files/copy.ts';
import { absolutePath, expandHome, requireParent } from '../../../system/files/paths.ts';
import { assertApart } from '../apart.ts';

function expandVariables({ facts: { environment } }: Host, text: string): string {
  return text.replace(/\$(\w+|\{\w+\})/g, (whole, written: string) => {
    const name = written.replace(/[{}]/g, '');
    return Object.hasOwn(environment, name) ? environment[name]! : whole;
  });
}

export const rename = defineState({
  summary: 'Move a file or a folder on the target.',
  details: 'Environment variables in `name` and `source` are expanded.',
  args: {
    source: arg.string('The path to move. Once it is gone, there is nothing to do.').required(),
    force: arg.flag('Replace what is there.'),
    makedirs: arg.flag('Make missing parent folders.'),
  },
  place: atName,
  async plan(args, { host }) {
    const name = await absolutePath(host, expandVariables(host, args.name));
    const source = await expandHome(host, expandVariables(host, args.source));
    const [from, to] = [withoutLastSlash(source), withoutLastSlash(name)];
    const [original, found] = await Promise.all([host.stat(from), host.stat(to)]);
    if (!original) return unchanged(`Source file "${source}" has already been moved out of place`);
    if (found && !args.force) return unchanged(`The target file "${name}" exists and will not be overwritten`);
    await assertApart(host, from, to);
    const apply = async (): Promise<Outcome> => {
      await requireParent(host, to, args.makedirs);
      await move(host, from, to);
      return { changes: { [name]: source } };
    };
    return change({}, apply, {
      would: `File "${source}" is set to be moved to "${name}"`,
      done: `Moved "${source}" to "${name}"`,
    });
  },
});
