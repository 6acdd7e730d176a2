import fs from 'node:fs';
import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { fnmatch, isGlob } from '../../base/python/fnmatch.ts';
import type { Site } from '../../engine/context/site.ts';
import { nameOf, native } from '../host/system-call.ts';

export const MAX_LINK_HOPS = 40;
const ABSENT = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG']);

/** What `look` finds, or nothing where the path leads nowhere. A path that may not be read is an error. */
export function ifPresent<T>(dom0Path: string, look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    if (ABSENT.has(code)) return undefined;
    const hint = code === 'EACCES' ? 'Run qctl as root, or make it readable.' : undefined;
    throw new QctlError(`cannot read ${dom0Path} (${code})`, { hint });
  }
}

export interface FollowedPath {
  /** The path on this machine, with every link resolved. */
  readonly realPath: string;
  readonly stats: fs.Stats;
}

/** What an absolute path of dom0's leads to. */
export function follow(site: Site, dom0Path: string): FollowedPath | undefined {
  return ifPresent(dom0Path, () => {
    const mapped = native(site.followedPath(dom0Path));
    const stats = fs.statSync(mapped, { throwIfNoEntry: false });
    return stats && { realPath: nameOf(fs.realpathSync.native(mapped, 'buffer')), stats };
  });
}

function namesMatching(site: Site, folder: string, glob: string): string[] {
  const found = follow(site, folder);
  const names = found && ifPresent(folder, () => fs.readdirSync(native(found.realPath), 'buffer').map(nameOf));
  return (names ?? []).filter((name) => (glob.startsWith('.') || !name.startsWith('.')) && fnmatch(name, glob));
}

/** Python's `sorted(glob.glob(pattern))`, for an absolute pattern. */
export function expandGlob(site: Site, pattern: string): string[] {
  let paths = ['/'];
  for (const part of pattern.split('/')) {
    paths = paths.flatMap((folder) =>
      (isGlob(part) ? namesMatching(site, folder, part) : [part]).map((name) => path.join(folder, name)),
    );
  }
  return paths.filter((candidate) => follow(site, candidate)).sort();
}
