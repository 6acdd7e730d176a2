import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { withoutLastSlash } from '../../../engine/host/path.ts';
import { absolutePath } from '../../../system/files/paths.ts';
import { modeArg, ownerArgs, resolveFullOwner } from '../../../system/files/permissions.ts';
import { planLink } from '../plan-link.ts';
import { windowsArgs } from './windows-args.ts';

export const symlink = defineState({
  summary: 'Keep a symbolic link pointing at a target.',
  args: {
    target: arg.string('Where the link points.').required(),
    force: arg.flag('Remove a file or a folder that is in the way, or an older backup.'),
    backupname: arg.string('Move a file or a folder that is in the way to this path, or to this name beside it.'),
    makedirs: arg.flag('Make missing parent folders.'),
    ...ownerArgs,
    mode: modeArg('The permissions of the folders that `makedirs` makes.'),
    inherit_user_and_group: arg.flag(
      'Keep the owner of a link that exists. Otherwise the default is the running user.',
    ),
    atomic: arg.flag('Replace a file that is in the way. A link is always made in one step.'),
    disallow_copy_and_unlink: arg.flag('Fail if the backup is on another file system.'),
    follow_symlinks: arg.flag('Has no effect: a link is found whether or not its target exists.', true),
    ...windowsArgs,
  },
  place: atName,
  async plan(args, context) {
    const { host } = context;
    const name = withoutLastSlash(await absolutePath(host, args.name));
    const found = await host.stat(name);
    const inherited = args.inherit_user_and_group && found?.kind === 'link' ? found : undefined;
    const owner = await resolveFullOwner(context, {
      user: args.user ?? inherited?.uid,
      group: args.group ?? inherited?.gid,
    });
    return planLink(host, { ...args, name, owner }, found);
  },
});
