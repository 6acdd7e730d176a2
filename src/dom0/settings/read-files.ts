import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { QctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { merge } from '../../base/merge.ts';
import { PyDict } from '../../base/python/dict.ts';
import { Settings } from '../../base/settings/settings.ts';
import type { Site } from '../../engine/context/site.ts';
import { decodeSettings, parseMapping } from '../../language/yaml/settings-file.ts';
import { expandGlob, follow, ifPresent } from './dom0-files.ts';

export type Warn = (diagnostic: Diagnostic) => void;

/** Each key of `over` replaces the whole of that key in `base`, and remembers what it replaced. */
export const replaceKeys = (base: PyDict, over: PyDict): PyDict => merge(base, over, { strategy: 'overwrite' });

/** Reads the files of one configuration folder. */
export class SettingsFiles {
  constructor(
    private readonly site: Site,
    private readonly warn: Warn,
  ) {}

  text(file: string): string | undefined {
    const bytes = this.bytes(file);
    return bytes && decodeSettings(bytes, file).text;
  }

  /** Empty where the file is missing. */
  mapping(file: string): PyDict {
    const bytes = this.bytes(file);
    return bytes ? parseMapping(bytes, file) : new PyDict();
  }

  /** `minion` or `master`, under its drop-ins, under what it includes. */
  withDropIns(file: string): PyDict {
    const own = this.mapping(file);
    const dropIns = own.has('default_include')
      ? new Settings(own).strings('default_include')
      : [`${path.basename(file)}.d/*.conf`];
    const paths = dropIns.flatMap((pattern) => this.matching(pattern, file));
    return replaceKeys(replaceKeys(own, this.joined(paths, [file])), this.includedBy(own, file, []));
  }

  private bytes(file: string): Buffer | undefined {
    const found = follow(this.site, file);
    return found?.stats.isFile() ? ifPresent(file, () => fs.readFileSync(found.realPath)) : undefined;
  }

  private matching(pattern: string, from: string): string[] {
    if (pattern === '') return [];
    const expanded = pattern.replace(/^~(?=\/)/, () => os.homedir());
    return expandGlob(this.site, path.resolve(path.dirname(from), expanded));
  }

  private includedBy(own: PyDict, file: string, parents: readonly string[]): PyDict {
    const location = own.originOf('include');
    const chain = [...parents, file];
    const paths = new Settings(own).strings('include').flatMap((pattern) => {
      const matches = this.matching(pattern, file);
      if (matches.length === 0) this.warn({ message: `the include '${pattern}' matches no file`, location });
      return matches;
    });
    const again = paths.find((included) => chain.includes(included));
    if (again === undefined) return this.joined(paths, chain);
    const message = `the includes form a circle: ${[...chain, again].join(' -> ')}`;
    throw new QctlError(message, { location, hint: 'Remove one of them.' });
  }

  /** Between files of one rank, mappings merge deeply and lists add up. */
  private joined(files: readonly string[], parents: readonly string[]): PyDict {
    return files.reduce((all, file) => {
      const own = this.mapping(file);
      const whole = replaceKeys(own, this.includedBy(own, file, parents));
      return merge(all, whole, { strategy: 'recurse', mergeLists: true });
    }, new PyDict());
  }
}
