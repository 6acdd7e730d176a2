import fs from 'node:fs';
import path from 'node:path';
import type { Site } from '../../engine/context/site.ts';
import { native } from '../host/system-call.ts';
import { follow } from '../settings/dom0-files.ts';
import type { Warn } from '../settings/read-files.ts';
import type { Place } from './backend.ts';
import type { Roots } from './roots.ts';
import type { FileFilter } from './server.ts';
import { walk } from './walk.ts';

/** Where a tree that is given with `--file-root` may keep its pillar. It is never served to qubes, in any root. */
export const TREE_PILLAR = '_pillar';

const inGitFolder = (file: string): boolean => /(^|\/)\.git(\/|$)/i.test(file);
const identity = ({ dev, ino }: fs.Stats): string => `${dev}:${ino}`;

/** All that the pillar roots reach, through links too. */
class PillarReach {
  /** Each folder's real path, with the time of its last change. */
  readonly #folders = new Map<string, number | undefined>();
  readonly #realPaths = new Set<string>();
  readonly #identities = new Set<string>();

  constructor(
    site: Site,
    readonly roots: readonly string[],
  ) {
    const options = {
      keep: (entry: { path: string }) => !inGitFolder(entry.path),
      followFolderLinks: true,
      ignoreLinks: false,
    };
    for (const root of roots) {
      const top: Place = follow(site, root) ?? { realPath: site.path(root) };
      this.#folders.set(top.realPath, top.stats?.ctimeMs);
      for (const { kind, realPath, stats } of walk(site, root, '', options)) {
        if (kind === 'folder') this.#folders.set(realPath, stats?.ctimeMs);
        else this.#realPaths.add(realPath);
        if (kind === 'file' && stats) this.#identities.add(identity(stats));
      }
    }
  }

  isCurrent(roots: readonly string[]): boolean {
    const unchanged = ([folder, time]: [string, number | undefined]): boolean =>
      fs.statSync(native(folder), { throwIfNoEntry: false })?.ctimeMs === time;
    return roots.join('\0') === this.roots.join('\0') && [...this.#folders].every(unchanged);
  }

  /** The identity catches a hard link or a bind mount, which no path would show. */
  holds({ realPath, stats }: Place): boolean {
    if (this.#realPaths.has(realPath) || (stats && this.#identities.has(identity(stats)))) return true;
    for (let folder = realPath; !this.#folders.has(folder); folder = path.dirname(folder)) {
      if (folder === '/') return false;
    }
    return true;
  }
}

/** The boundary between dom0's files and a worker, which may ask for anything. */
export function safeForQubes(site: Site, pillarRoots: Roots, inner: FileFilter, warn: Warn): FileFilter {
  let reach: PillarReach | undefined;
  const told = new Set<string>();

  function tell({ realPath }: Place): void {
    if (told.has(realPath)) return;
    told.add(realPath);
    const hint = 'If it is no pillar file, keep it out of pillar_roots and of the folders that they link to.';
    warn({ message: `${realPath} is not served to qubes, because the pillar roots hold it`, hint });
  }

  return {
    asked: (asked) => !asked.split('/').includes('..') && !inGitFolder(asked),
    served() {
      const roots = pillarRoots.allFolders();
      const pillar = (reach = reach?.isCurrent(roots) ? reach : new PillarReach(site, roots));
      const served = inner.served();
      return (below, place, byName) => {
        if (below.split('/')[0] === TREE_PILLAR) return false;
        if (inGitFolder(below) || inGitFolder(place.realPath) || !served(below, place, byName)) return false;
        if (!pillar.holds(place)) return true;
        if (byName) tell(place);
        return false;
      };
    },
  };
}
