import { posix } from 'node:path';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { entryPath } from '../../../engine/host/path.ts';
import { copyTree, mergeTree, move as moveTree } from '../../../system/files/copy.ts';
import { absolutePath, followLinks, isFolder, makeFolders } from '../../../system/files/paths.ts';
import { attributesOf, formatMode, modeArg, ownerArgs, resolveOwner } from '../../../system/files/permissions.ts';
import { assertApart, leadsInto, linkedPath } from '../apart.ts';
import { existing, pathArg } from './path-args.ts';

const folderArgs = { ...ownerArgs, mode: modeArg('The permissions of each new folder.') };
const fromTo = { src: pathArg, dst: arg.string('The new path.').required() };

export const remove = defineFunction({
  effect: 'changes',
  summary: 'Remove a file, a link or a whole folder, and say whether there was one.',
  args: { path: pathArg, force: arg.flag('Has no effect on Linux.') },
  async run({ path }, { host }) {
    const file = entryPath(await absolutePath(host, path));
    if (posix.resolve(file) === '/') throw new QctlError('Refusing to remove "/"');
    const found = await host.stat(file);
    await host.remove(file);
    return found !== undefined;
  },
});

export const mkdir = defineFunction({
  effect: 'changes',
  summary: 'Make a folder and its missing parents.',
  args: { dir_path: pathArg, ...folderArgs },
  async run(args, context) {
    const attributes = attributesOf({ ...(await resolveOwner(context, args)), mode: args.mode });
    await makeFolders(context.host, await absolutePath(context.host, args.dir_path), attributes);
    return true;
  },
});

export const makedirs = defineFunction({
  effect: 'changes',
  summary: 'Make the folder that is to hold a path. End the path with a slash to make that folder too.',
  args: { path: pathArg, ...folderArgs },
  async run({ path, ...args }, context, extras) {
    const folder = posix.dirname(`${await absolutePath(context.host, path)}x`);
    if (await isFolder(context.host, folder)) return `Directory '${folder}' already exists`;
    await mkdir.run({ ...args, dir_path: folder }, context, extras);
    return null;
  },
});

export const copy = defineFunction({
  effect: 'changes',
  summary: 'Copy a file or a folder, with its owner and mode.',
  args: {
    ...fromTo,
    recurse: arg.flag('Allow a folder.'),
    remove_existing: arg.flag('Remove a folder that is there first.'),
  },
  async run({ src, dst, recurse, remove_existing }, { host }) {
    const from = (await followLinks(host, await absolutePath(host, src))).file;
    const [found, to] = [await existing(host, from), await followLinks(host, await absolutePath(host, dst))];
    if (found.kind === 'directory' && !recurse)
      throw new QctlError(`${src} is a folder`, { hint: 'Pass recurse=True.' });
    await assertApart(host, from, to.file);
    const replaces = !to.found || (found.kind === 'directory' && remove_existing);
    await (replaces ? copyTree : mergeTree)(host, from, found, to.file);
    return true;
  },
});

export const rename = defineFunction({
  effect: 'changes',
  summary: 'Rename a file or a folder within one file system.',
  args: fromTo,
  async run({ src, dst }, { host }) {
    const [from, to] = [await absolutePath(host, src), await absolutePath(host, dst)];
    if (from !== to) await assertApart(host, from, to);
    await host.rename(from, to);
    return true;
  },
});

export const move = defineFunction({
  effect: 'changes',
  summary: 'Move a file or a folder, into the new path if that is a folder.',
  args: { ...fromTo, disallow_copy_and_unlink: arg.flag('Act as `file.rename`, which fails between file systems.') },
  async run({ src, dst, disallow_copy_and_unlink }, context, extras) {
    if (disallow_copy_and_unlink) return rename.run({ src, dst }, context, extras);
    const { host } = context;
    const [from, to] = [await absolutePath(host, src), await absolutePath(host, dst)];
    const place = (await isFolder(host, to)) ? posix.join(to, posix.basename(from)) : to;
    const [moved, found] = await Promise.all([existing(host, from, false), host.stat(place)]);
    await assertApart(host, from, place);
    if (found && [moved.kind, found.kind].includes('directory')) throw new QctlError(`${place} exists already`);
    await moveTree(host, from, place);
    return { result: true, comment: `'${from}' moved to '${to}'` };
  },
});

export const symlink = defineFunction({
  effect: 'changes',
  summary: 'Make a symbolic link.',
  args: {
    src: arg.string('Where the link points.').required(),
    path: pathArg,
    force: arg.flag('Replace a file or a link that is there.'),
    atomic: arg.flag('The same as `force`: a link is always made in one step.'),
    follow_symlinks: arg.flag('Has no effect: a link that leads nowhere is always found.', true),
  },
  async run({ src, path, force, atomic }, { host }) {
    const link = await absolutePath(host, path);
    const found = await host.stat(link);
    if (found?.linkTarget === src) return true;
    if (found && !force && !atomic)
      throw new QctlError(`${link} exists already`, { hint: 'Pass force=True to replace it.' });
    if (found && (await leadsInto(host, linkedPath(link, src), link)))
      throw new QctlError(`${link} would lead to itself`);
    await host.symlink(src, link);
    return true;
  },
});

export const chown = defineFunction({
  effect: 'changes',
  summary: 'Set the owner and group of what a path leads to.',
  args: { path: pathArg, ...ownerArgs },
  async run(args, context) {
    const { uid, gid } = await resolveOwner(context, args);
    await context.host.setAttributes(await context.host.realpath(await absolutePath(context.host, args.path)), {
      uid,
      gid,
    });
    return null;
  },
});

export const set_mode = defineFunction({
  effect: 'changes',
  summary: 'Set the permissions of what a path leads to.',
  args: { path: pathArg, mode: modeArg('The permissions.').required() },
  async run({ path, mode }, { host }) {
    await host.setAttributes(await host.realpath(await absolutePath(host, path)), { mode });
    return formatMode(mode);
  },
});
