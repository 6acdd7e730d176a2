import path from 'node:path';
import { QctlError } from '../../diagnostics/diagnostic.ts';
import { HostError, type Attributes, type FileInfo, type Host } from '../../host/host.ts';
import { isWithin } from '../../host/path.ts';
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

/** Copies a file, a link or a whole folder, with modes. Owners are kept too, unless `owner` gives others. */
export async function copyTree(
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

/** Renames, or copies and removes where the two paths are on different file systems, as / and /home are in a qube. */
export async function move(host: Host, from: string, to: string): Promise<void> {
  try {
    await host.rename(from, to);
  } catch (error) {
    const found = error instanceof HostError && error.code === 'EXDEV' && (await host.stat(from));
    if (!found) throw error;
    await copyTree(host, from, found, to);
    await host.setAttributes(to, { atime: found.atime, mtime: found.mtime });
    await host.remove(from);
  }
}

/** Throws where writing `name` from `source` would destroy the source, because one lies within the other. */
export async function assertApart(host: Host, source: string, name: string): Promise<void> {
  const resolve = async (file: string): Promise<string> =>
    path.join(await host.realpath(path.dirname(file)), path.basename(file));
  const [from, to] = await Promise.all([resolve(source), resolve(name)]);
  if (isWithin(from, to) || isWithin(to, from))
    throw new QctlError(`${source} and ${name} are the same, or one holds the other`);
}
