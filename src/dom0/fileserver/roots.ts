import fs from 'node:fs';
import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { isGlob } from '../../base/python/fnmatch.ts';
import { repr, str } from '../../base/python/repr.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Site } from '../../engine/context/site.ts';
import { native } from '../host/system-call.ts';
import { expandGlob, follow, ifPresent } from '../settings/dom0-files.ts';
import type { Backend, ListedEntry, StoredFile } from './backend.ts';
import { walk } from './walk.ts';

/** As an environment, it stands for any that is not named; in a folder's path, for that environment's name. */
const ANY_ENVIRONMENT = '__env__';

/** The name goes into a path, and may come from a worker. */
const isPlainName = (saltenv: string): boolean => /^\w[\w.@+-]*$/.test(saltenv);

/** The folders of `file_roots` or `pillar_roots`. Nothing is cached, so what a state adds is seen at once. */
export class Roots implements Backend {
  #written: Map<string, string[]> | undefined;

  constructor(
    private readonly site: Site,
    private readonly settings: Settings,
    private readonly key: 'file_roots' | 'pillar_roots',
  ) {}

  environments(): string[] {
    return [...this.written().keys()].filter((saltenv) => saltenv !== ANY_ENVIRONMENT);
  }

  describe(saltenv: string): { sources: string[] } {
    return { sources: this.folders(saltenv) };
  }

  /** The folders of every environment, whatever name `__env__` may take. */
  allFolders(): string[] {
    return [...this.written().values()].flat().flatMap((root) => this.expand(root.replaceAll(ANY_ENVIRONMENT, '*')));
  }

  find(saltenv: string, below: string): StoredFile | undefined {
    for (const root of this.folders(saltenv)) {
      const source = path.join(root, below);
      const found = follow(this.site, source);
      if (!found?.stats.isFile()) continue;
      return {
        realPath: found.realPath,
        stats: found.stats,
        source,
        size: found.stats.size,
        mode: found.stats.mode & 0o7777,
        read: () => ifPresent(source, () => fs.readFileSync(native(found.realPath))) ?? vanished(source),
        stream: () => fs.createReadStream(native(found.realPath), { highWaterMark: 256 * 1024 }),
      };
    }
    return undefined;
  }

  list(saltenv: string, folder: string, keep: (entry: ListedEntry) => boolean): ListedEntry[] {
    const followFolderLinks = this.settings.flag('fileserver_followsymlinks');
    const ignoreLinks = this.settings.flag('fileserver_ignoresymlinks');
    const options = { keep, followFolderLinks, ignoreLinks };
    return this.folders(saltenv).flatMap((root) => walk(this.site, root, folder, options));
  }

  private folders(saltenv: string): string[] {
    const written = this.written();
    const roots = written.get(saltenv) ?? (isPlainName(saltenv) ? written.get(ANY_ENVIRONMENT) : undefined) ?? [];
    return roots.flatMap((root) => this.expand(root.replaceAll(ANY_ENVIRONMENT, saltenv)));
  }

  private expand(root: string): string[] {
    const absolute = path.resolve(root);
    return isGlob(root) ? expandGlob(this.site, absolute) : [absolute];
  }

  private written(): Map<string, string[]> {
    return (this.#written ??= this.readSetting());
  }

  private readSetting(): Map<string, string[]> {
    const roots = this.settings.dict(this.key);
    return new Map(
      [...roots].map(([saltenv, value]) => {
        const folders = [value ?? []].flat();
        if (folders.every((folder) => typeof folder === 'string' && folder !== ''))
          return [str(saltenv), folders.map(str)];
        const message = `${this.key}:${str(saltenv)} must be a list of folders, not ${repr(value)}`;
        throw new QctlError(message, { location: roots.originOf(saltenv) });
      }),
    );
  }
}

export function vanished(source: string): never {
  throw new QctlError(`${source} is no longer there`);
}
