import path from 'node:path';
import { QctlError } from '../../diagnostics/diagnostic.ts';
import type { FileInfo, Host } from '../../host/host.ts';

/** The most entries that one state reads below a folder. */
export const MAX_WALK_ENTRIES = 1_000_000;
/** How many calls to the host one state keeps under way. */
export const MAX_OVERLAP = 32;

export interface Entry extends FileInfo {
  readonly path: string;
  /** 1 for what the folder itself holds. */
  readonly depth: number;
}

/** Like `Promise.all(items.map(work))` with few under way at once. After a failure, it lets those end and starts no more. */
export async function overlap<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const failures: unknown[] = [];
  let next = 0;
  const lane = async (): Promise<void> => {
    while (next < items.length && failures.length === 0) {
      const index = next++;
      results[index] = await work(items[index]!);
    }
  };
  const lanes = Array.from({ length: Math.min(MAX_OVERLAP, items.length) }, lane);
  await Promise.all(lanes.map((running) => running.catch((error: unknown) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}

const isRealFolder = (entry: Entry): boolean => entry.kind === 'directory';

/** Everything below a folder, level by level and sorted by name. `enter` chooses the entries to look inside. */
export async function walk(
  host: Host,
  top: string,
  enter: (entry: Entry) => boolean | Promise<boolean> = isRealFolder,
): Promise<Entry[]> {
  let entries: Entry[] = [];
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
