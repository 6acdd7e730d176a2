import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { FileInfo, Host } from '../../engine/host/host.ts';
import { overlap } from '../overlap.ts';

/** The most entries that one state reads below a folder. */
export const MAX_WALK_ENTRIES = 1_000_000;

export interface WalkedFile extends FileInfo {
  readonly path: string;
  /** 1 for what the folder itself holds. */
  readonly depth: number;
}

const isRealFolder = (entry: WalkedFile): boolean => entry.kind === 'directory';

/** Everything below a folder, level by level and sorted by name. `enter` chooses the entries to look inside. */
export async function walk(
  host: Host,
  top: string,
  enter: (entry: WalkedFile) => boolean | Promise<boolean> = isRealFolder,
): Promise<WalkedFile[]> {
  // The paths of the entries are tidied by name, which must not turn them into those of other files.
  if (top.includes('..') && (await host.realpath(top)) !== (await host.realpath(path.normalize(top))))
    throw new QctlError(`${top} has '..' after a link`, { hint: 'Name the folder itself.' });
  let entries: WalkedFile[] = [];
  for (let folders = [top], depth = 1; folders.length > 0; depth++) {
    const listings = await overlap(folders, async (folder) =>
      (await host.list(folder))
        .sort((one, other) => (one.name < other.name ? -1 : 1))
        .map((found) => ({ ...found, path: path.join(folder, found.name), depth })),
    );
    const level = listings.flat();
    entries = entries.concat(level);
    if (entries.length > MAX_WALK_ENTRIES) throw new QctlError(`${top} holds more than ${MAX_WALK_ENTRIES} entries`);
    folders = [];
    for (const entry of level) if (await enter(entry)) folders.push(entry.path);
  }
  return entries;
}
