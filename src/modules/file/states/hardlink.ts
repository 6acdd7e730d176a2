import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { absolutePath, followLinks, requireParent } from '../../../system/files/paths.ts';
import { accountArg, attributesOf, modeArg, resolveFullOwner } from '../../../system/files/permissions.ts';
import { inodeOf } from '../inode.ts';

export const hardlink = defineState({
  summary: 'Keep a hard link to a file.',
  args: {
    target: arg.string('The file to link to.').required(),
    force: arg.flag('Replace a file that is in the way.'),
    makedirs: arg.flag('Make missing parent folders.'),
    user: accountArg('The user that owns those folders.').alias('owner'),
    group: accountArg('The group that owns those folders.'),
    dir_mode: modeArg('The permissions of those folders.'),
  },
  place: atName,
  async plan(args, context) {
    const { host } = context;
    const [name, target] = await Promise.all([absolutePath(host, args.name), absolutePath(host, args.target)]);
    const [owner, found, original] = await Promise.all([
      resolveFullOwner(context, args),
      host.stat(name),
      followLinks(host, target),
    ]);
    if (!original.found) return failed(`Target ${target} for hard link does not exist`);
    if (original.found.kind === 'directory') return failed(`Unable to hard link from directory ${target}`);
    if (found?.kind === 'directory') return failed(`Unable to hard link to directory ${name}`);

    const [present, wanted] = found ? await Promise.all([inodeOf(host, name), inodeOf(host, original.file)]) : [];
    if (present && present.device === wanted?.device && present.inode === wanted.inode) {
      return unchanged(`Target of hard link ${name} is already pointing to ${target}`);
    }
    const inTheWay = present?.links === 1;
    if (inTheWay && !args.force)
      return failed(`File exists where the hard link ${name} should be. Set force to replace it.`);
    const apply = async (): Promise<Outcome> => {
      await requireParent(host, name, args.makedirs, { ...attributesOf(owner), mode: args.dir_mode });
      await host.hardlink(original.file, name);
      return { changes: { forced: inTheWay ? 'File for hard link was forcibly replaced' : undefined, new: name } };
    };
    return change(inTheWay ? {} : { [found ? 'change' : 'new']: name }, apply, {
      would: `Hard link ${name} to ${target} is set for creation`,
      done: `Created new hard link ${name} -> ${target}`,
    });
  },
});
