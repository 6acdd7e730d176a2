import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { atName, defineState, type StateContext } from '../../../engine/context/define-state.ts';
import { change, failed, isEmpty, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import type { FileInfo, Host } from '../../../engine/host/host.ts';
import { withoutLastSlash } from '../../../engine/host/path.ts';
import { move } from '../../../system/files/copy.ts';
import { absolutePath } from '../../../system/files/paths.ts';
import { modeArg, ownerArgs, resolveOwner, type Permissions } from '../../../system/files/permissions.ts';
import {
  adjustmentOf,
  correctFolder,
  createFolder,
  folderComments,
  newFolderChanges,
  pendingAdjustments,
  type Adjustment,
} from '../../../system/files/plan-folder.ts';
import { walk } from '../../../system/files/walk.ts';
import { overlap } from '../../../system/overlap.ts';
import { assertApart } from '../apart.ts';
import { findStrays, NO_STRAYS } from './clean.ts';
import { windowsArgs } from './windows-args.ts';

const RECURSE_WORDS = ['user', 'group', 'mode', 'ignore_files', 'ignore_dirs', 'silent'];

const directoryArgs = {
  ...ownerArgs,
  dir_mode: modeArg("The folder's permissions.").alias('mode'),
  file_mode: modeArg('The permissions of files below it, with `recurse`. The default is `dir_mode`.'),
  makedirs: arg.flag('Make missing parent folders.'),
  recurse: arg.strings(`What to enforce below the folder too. Any of: ${RECURSE_WORDS.join(', ')}.`).default([]),
  max_depth: arg.integer('How many levels of folders `recurse` enters.'),
  children_only: arg.flag('Leave the folder itself as it is.'),
  follow_symlinks: arg.flag('Change what a link leads to, rather than the link.'),
  clean: arg.flag('Remove everything in it that no required file state manages.'),
  exclude_pat: arg.strings('What `clean` spares: a glob, or a regular expression after `E@`.'),
  force: arg.flag('Remove a file or a link that is in the way.'),
  backupname: arg.string('Move a file or a link that is in the way to this path.'),
  allow_symlink: arg.flag('Accept a link to a folder in its place.', true),
  ...windowsArgs,
};

type DirectoryArgs = ArgValues<typeof directoryArgs> & { readonly name: string };

function checkArguments(args: DirectoryArgs): void {
  const { recurse } = args;
  if (args.clean && args.max_depth !== undefined) throw new QctlError('Cannot specify both max_depth and clean');
  if (recurse.some((word) => !RECURSE_WORDS.includes(word)))
    throw new QctlError(`Types for "recurse" limited to ${RECURSE_WORDS.join(', ')}`);
  if (recurse.includes('ignore_files') && recurse.includes('ignore_dirs')) {
    throw new QctlError('Must not specify "recurse" options "ignore_files" and "ignore_dirs" at the same time');
  }
}

async function planCreation(host: Host, args: DirectoryArgs, wanted: Permissions, obstacle?: FileInfo): Promise<Plan> {
  const { name, force, backupname } = args;
  const kind = obstacle?.kind === 'link' ? 'Symlink' : 'File';
  const backup = obstacle && backupname ? await absolutePath(host, backupname) : undefined;
  if (backup) await assertApart(host, name, backup);
  if (backup && !force && (await host.stat(backup)))
    return failed(`File exists where the backup target ${backup} should go`);
  if (obstacle && !backup && !force) {
    return failed(
      `Specified location ${name} exists and is a ${kind.toLowerCase()}. Set force or backupname to replace it.`,
    );
  }
  const made = newFolderChanges(name);
  const forced = (verb: string): string | undefined =>
    obstacle && !backup ? `${kind} ${verb} forcibly replaced` : undefined;
  const apply = async (): Promise<Outcome> => {
    if (backup) await move(host, name, backup);
    else if (obstacle) await host.remove(name);
    await createFolder(host, name, args.makedirs, wanted);
    return { changes: { forced: forced('was'), ...made } };
  };
  return change({ forced: forced('would be'), ...made }, apply, folderComments(name, made));
}

async function adjustmentsBelow(host: Host, args: DirectoryArgs, wanted: Permissions): Promise<Adjustment[]> {
  const { recurse, max_depth = Infinity } = args;
  if (recurse.length === 0) return [];
  const unset = (['user', 'group'] as const).find((word) => recurse.includes(word) && wanted[word] === undefined);
  if (unset)
    throw new QctlError(`${unset} not specified, but configured as a target for recursive ownership management`);
  const owner = {
    ...(recurse.includes('user') && { user: wanted.user, uid: wanted.uid }),
    ...(recurse.includes('group') && { group: wanted.group, gid: wanted.gid }),
  };
  const entries = await walk(host, args.name, ({ kind, depth }) => kind === 'directory' && depth <= max_depth);
  entries.sort(
    (one, other) => one.depth - other.depth || Number(one.kind === 'directory') - Number(other.kind === 'directory'),
  );
  const adjustments = await overlap(entries, async (entry) => {
    const adjustment = await adjustmentOf(host, entry.path, entry, owner, args.follow_symlinks);
    const isFolder = adjustment.found.kind === 'directory';
    if (isFolder ? recurse.includes('ignore_dirs') || entry.depth > max_depth : recurse.includes('ignore_files'))
      return [];
    const mode = isFolder ? args.dir_mode : (args.file_mode ?? args.dir_mode);
    return [recurse.includes('mode') ? { ...adjustment, wanted: { ...owner, mode } } : adjustment];
  });
  return adjustments.flat();
}

async function planUpkeep(
  context: StateContext,
  args: DirectoryArgs,
  wanted: Permissions,
  found: FileInfo,
): Promise<Plan> {
  const { host } = context;
  const { name } = args;
  const itself = args.children_only ? [] : [await adjustmentOf(host, name, found, wanted, args.follow_symlinks)];
  const pending = pendingAdjustments(host, [...itself, ...(await adjustmentsBelow(host, args, wanted))]);
  const strays = args.clean ? await findStrays(context, name, args.exclude_pat) : NO_STRAYS;
  const byPath = { ...pending.byPath };
  for (const stray of strays.all) byPath[stray] = { removed: 'Removed due to clean' };
  if (isEmpty(byPath)) return correctFolder(name);

  const apply = async (): Promise<Outcome> => {
    await pending.apply();
    await overlap(strays.topmost, (stray) => host.remove(stray));
    const changes = {
      ...(args.recurse.includes('silent') ? { recursion: 'Changes silenced' } : byPath),
      ...pending.last,
    };
    if (strays.all.length === 0) return { changes };
    return { changes: { ...changes, removed: strays.topmost }, comment: `Files cleaned from directory ${name}` };
  };
  return change(byPath, apply, folderComments(name, byPath));
}

export const directory = defineState({
  summary: 'Keep a folder with the given owner and mode.',
  args: directoryArgs,
  place: atName,
  async plan(given, context) {
    const { host } = context;
    const args = { ...given, name: withoutLastSlash(await absolutePath(host, given.name)) };
    checkArguments(args);
    const [owner, found] = await Promise.all([resolveOwner(context, args), host.stat(args.name)]);
    const wanted = { ...owner, mode: args.dir_mode };
    const mayBeLink = found?.kind === 'link' && args.allow_symlink && !args.force;
    const seen = mayBeLink ? await host.stat(args.name, { follow: true }) : found;
    if (found && seen?.kind === 'directory') return planUpkeep(context, args, wanted, found);
    return planCreation(host, args, wanted, found);
  },
});
