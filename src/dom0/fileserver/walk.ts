import fs from 'node:fs';
import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Site } from '../../engine/context/site.ts';
import { nameOf, native } from '../host/system-call.ts';
import { follow, ifPresent, type FollowedPath } from '../settings/dom0-files.ts';
import type { ListedEntry } from './backend.ts';

export const MAX_LISTED_ENTRIES = 500_000;

export interface WalkOptions {
  readonly keep: (entry: ListedEntry) => boolean;
  readonly followFolderLinks: boolean;
  readonly ignoreLinks: boolean;
}

function plainEntry(realPath: string): FollowedPath | undefined {
  const stats = ifPresent(realPath, () => fs.lstatSync(native(realPath)));
  return stats && { realPath, stats };
}

function describeEntry(site: Site, root: string, below: string, itself: FollowedPath): ListedEntry | undefined {
  const [isLink, onDisk] = [itself.stats.isSymbolicLink(), itself.realPath];
  const found = isLink ? follow(site, path.join(root, below)) : itself;
  const target = isLink ? nameOf(fs.readlinkSync(native(onDisk), 'buffer')) : undefined;
  if (!found) return { path: below, kind: 'broken link', realPath: onDisk, linkTarget: target };
  if (!found.stats.isFile() && !found.stats.isDirectory()) return undefined;
  const staysInside = target !== undefined && `${path.resolve(root, below, '..', target)}/`.startsWith(`${root}/`);
  const kind = found.stats.isFile() ? 'file' : 'folder';
  return { ...found, path: below, kind, linkTarget: staysInside ? target : undefined };
}

/** The files and folders below one folder of a root. A link back to a folder above it is listed but not entered. */
export function walk(site: Site, root: string, folder: string, options: WalkOptions): ListedEntry[] {
  const entries: ListedEntry[] = [];

  function visit(below: string, realPath: string, above: readonly string[]): void {
    for (const child of ifPresent(realPath, () => fs.readdirSync(native(realPath), 'buffer').map(nameOf)) ?? []) {
      const itself = plainEntry(path.join(realPath, child));
      const isLink = itself?.stats.isSymbolicLink();
      if (!itself || (isLink && options.ignoreLinks)) continue;
      const name = below ? `${below}/${child}` : child;
      const entry = describeEntry(site, root, name, itself);
      if (!entry || !options.keep(entry)) continue;
      if (entries.push(entry) > MAX_LISTED_ENTRIES) {
        throw new QctlError(`${path.join(root, folder)} holds more than ${MAX_LISTED_ENTRIES} files and folders`, {
          hint: 'Look for a link to a large folder, or leave some out with file_ignore_glob.',
        });
      }
      const enter = entry.kind === 'folder' && (!isLink || options.followFolderLinks);
      if (enter && !above.includes(entry.realPath)) visit(name, entry.realPath, [...above, entry.realPath]);
    }
  }

  const start = follow(site, path.join(root, folder));
  if (start?.stats.isDirectory()) visit(folder, start.realPath, [start.realPath]);
  return entries;
}
