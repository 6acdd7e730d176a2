import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { HostError, type Attributes, type FileInfo, type Host } from '../../engine/host/host.ts';
import { entryPath } from '../../engine/host/path.ts';
import { overlap } from '../overlap.ts';
import { makeFolders } from './paths.ts';
import { attributesOf } from './permissions.ts';
import { walk } from './walk.ts';

export async function makeLink(host: Host, target: string, name: string, { uid, gid }: Attributes): Promise<void> {
  await host.symlink(target, name);
  if (uid !== undefined || gid !== undefined) await host.setAttributes(name, { uid, gid });
}

async function copyEntry(host: Host, from: string, found: FileInfo, to: string, attributes: Attributes): Promise<void> {
  if (found.linkTarget !== undefined) return makeLink(host, found.linkTarget, to, attributes);
  if (found.kind !== 'file') throw new QctlError(`Cannot copy ${from}, which is not a regular file`);
  return host.write(to, { copyOf: from }, attributes);
}

/** Copies over what is there, entry by entry, with modes. Owners are kept too, unless `owner` gives others. */
export async function mergeTree(
  host: Host,
  from: string,
  found: FileInfo,
  to: string,
  owner: Attributes = {},
): Promise<void> {
  const attributesFor = (entry: FileInfo): Attributes => ({ ...attributesOf(entry), ...owner });
  if (found.kind !== 'directory') return copyEntry(host, from, found, to, attributesFor(found));
  const entries = [{ ...found, path: from }, ...(await walk(host, from))];
  const copyOf = (entry: { path: string }): string => path.join(to, path.relative(from, entry.path));
  const folders = entries.filter(({ kind }) => kind === 'directory');
  for (const folder of folders) await makeFolders(host, copyOf(folder), { mode: 0o700 });
  const others = entries.filter(({ kind }) => kind !== 'directory');
  await overlap(others, (entry) => copyEntry(host, entry.path, entry, copyOf(entry), attributesFor(entry)));
  // A folder gets its mode last, because that mode may forbid writing in it.
  await overlap(folders, (folder) => host.setAttributes(copyOf(folder), attributesFor(folder)));
}

const hasCode = (error: unknown, code: string): boolean => error instanceof HostError && error.code === code;

/** Gives `work` a private folder beside a path, from which a rename can reach it. */
async function beside(host: Host, file: string, work: (folder: string) => Promise<void>): Promise<void> {
  const folder = await host.temporaryFolder({ parent: path.dirname(file) });
  try {
    await work(folder);
  } finally {
    await host.remove(folder);
  }
}

/** Renames onto anything. What is there is put back if that fails. */
async function swap(host: Host, from: string, to: string): Promise<void> {
  const [moved, found] = await Promise.all([host.stat(from), host.stat(to)]);
  if (!found || (found.kind !== 'directory' && moved?.kind !== 'directory')) {
    await host.rename(from, to);
    // Between two hard links to one file, a rename does nothing.
    if (!found || !(await host.stat(from))) return;
  }
  await beside(host, to, async (aside) => {
    await host.rename(to, `${aside}/old`);
    await host.rename(from, to).catch(async (error: unknown) => {
      await host.rename(`${aside}/old`, to);
      throw error;
    });
  });
}

/** Puts a whole copy in the place of what is there, or changes nothing. */
export async function copyTree(
  host: Host,
  from: string,
  found: FileInfo,
  to: string,
  owner: Attributes = {},
): Promise<void> {
  const isFolder = found.kind === 'directory';
  if (!isFolder && (await host.stat(to))?.kind !== 'directory') return mergeTree(host, from, found, to, owner);
  await beside(host, entryPath(to), async (folder) => {
    const copy = isFolder ? folder : `${folder}/new`;
    await mergeTree(host, from, found, copy, owner);
    await swap(host, copy, to).catch(async (error: unknown) => {
      // An overlay file system cannot rename a folder of its lower layer.
      if (!hasCode(error, 'EXDEV')) throw error;
      await host.remove(to);
      await host.rename(copy, to);
    });
  });
}

/**
 * Moves onto anything. It copies and removes where the two paths are on different file systems, as / and /home are in
 * a qube, and onto a file that is a mount point.
 */
export async function move(host: Host, from: string, to: string): Promise<void> {
  try {
    await swap(host, entryPath(from), entryPath(to));
  } catch (error) {
    const found = (hasCode(error, 'EXDEV') || hasCode(error, 'EBUSY')) && (await host.stat(from));
    if (!found || (hasCode(error, 'EBUSY') && found.kind !== 'file')) throw error;
    await copyTree(host, from, found, to);
    await host.setAttributes(to, { atime: found.atime, mtime: found.mtime });
    // The source goes in one step where it can, or a later run would move what is left of it over the whole copy.
    await beside(host, from, (aside) => host.rename(from, `${aside}/old`)).catch((failure: unknown) => {
      if (!(failure instanceof HostError)) throw failure;
      return host.remove(from);
    });
  }
}
