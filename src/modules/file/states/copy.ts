import path from 'node:path';
import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import type { Attributes, FileInfo, Host } from '../../../engine/host/host.ts';
import { withoutLastSlash } from '../../../engine/host/path.ts';
import { copyTree } from '../../../system/files/copy.ts';
import { absolutePath, expandHome, followLinks, isFolder, requireParent } from '../../../system/files/paths.ts';
import { holds, hostPayload } from '../../../system/files/payload.ts';
import {
  folderModeFor,
  modeArg,
  ownerArgs,
  permissionChanges,
  resolveFullOwner,
  type Permissions,
} from '../../../system/files/permissions.ts';
import { walk } from '../../../system/files/walk.ts';
import { overlap } from '../../../system/overlap.ts';
import { assertApart } from '../apart.ts';

type CopySource = FileInfo & { readonly path: string };

async function isSameEntry(host: Host, original: CopySource, copy: CopySource, owner: Attributes): Promise<boolean> {
  const wanted = { ...original, ...owner };
  if ((['kind', 'mode', 'uid', 'gid', 'linkTarget'] as const).some((key) => wanted[key] !== copy[key])) return false;
  return (
    copy.kind !== 'file' ||
    holds(
      host,
      copy.path,
      copy,
      hostPayload(host, () => Promise.resolve(original.path)),
    )
  );
}

/** Whether copying again would change nothing. */
async function isCopyOf(host: Host, original: CopySource, copy: CopySource, owner: Attributes): Promise<boolean> {
  if (!(await isSameEntry(host, original, copy, owner))) return false;
  if (copy.kind !== 'directory') return true;
  const [originals, copies] = await Promise.all([walk(host, original.path), walk(host, copy.path)]);
  if (originals.length !== copies.length) return false;
  const verdicts = await overlap([...originals.entries()], async ([index, entry]) => {
    const other = copies[index]!;
    return (
      path.relative(original.path, entry.path) === path.relative(copy.path, other.path) &&
      isSameEntry(host, entry, other, owner)
    );
  });
  return verdicts.every(Boolean);
}

export const copy = defineState({
  summary: 'Copy a file or a folder that is on the target.',
  args: {
    source: arg.string('The path to copy.').required(),
    force: arg.flag('Replace what is there, if it differs.'),
    makedirs: arg.flag('Make missing parent folders.'),
    preserve: arg.flag('Give the copy the owner and mode of the source, in place of `user`, `group` and `mode`.'),
    ...ownerArgs,
    mode: modeArg('The permissions of the copy. The default is those of the source.'),
    dir_mode: modeArg('The permissions of the folders that `makedirs` makes. The default follows from `mode`.'),
    subdir: arg.flag('If the name is a folder, copy into it.'),
  },
  place: atName,
  async plan(args, context) {
    const { host } = context;
    const [given, source] = await Promise.all([absolutePath(host, args.name), expandHome(host, args.source)]);
    const { file, found: original } = await followLinks(host, withoutLastSlash(source));
    if (!original) return failed(`Source file "${source}" is not present`);
    const name = args.subdir && (await isFolder(host, given)) ? path.join(given, path.basename(source)) : given;
    const to = withoutLastSlash(name);
    const asked: Permissions = args.preserve ? {} : { ...(await resolveFullOwner(context, args)), mode: args.mode };
    const { uid, gid, mode = original.mode } = args.preserve ? original : asked;

    const found = await host.stat(to);
    if (found && !args.force) return unchanged(`The target file "${name}" exists and will not be overwritten`);
    if (found && (await isCopyOf(host, { ...original, mode, path: file }, { ...found, path: to }, { uid, gid }))) {
      return unchanged(`The target file "${name}" is identical to "${source}"`);
    }
    await assertApart(host, file, to);
    const apply = async (): Promise<Outcome> => {
      await requireParent(host, to, args.makedirs, { uid, gid, mode: args.dir_mode ?? folderModeFor(mode) });
      await copyTree(host, file, { ...original, mode }, to, { uid, gid });
      return {
        changes: {
          [name]: source,
          ...permissionChanges({ ...original, uid: host.facts.uid, gid: host.facts.gid }, asked),
        },
      };
    };
    return change({}, apply, {
      would: `File "${source}" is set to be copied to "${name}"`,
      done: `Copied "${source}" to "${name}"`,
    });
  },
});
