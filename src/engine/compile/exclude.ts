import { PyDict } from '../../base/python/dict.ts';
import { fnmatch } from '../../base/python/fnmatch.ts';
import { repr, str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { keyOf, type Declaration } from './declaration.ts';
import type { Problems } from './problems.ts';

/** What the `exclude` sections and the command line leave out of a run. */
export class Exclusions {
  readonly #ids = new Set<string>();
  readonly #globs = new Set<string>();
  readonly #verdicts = new Map<string, boolean>();

  constructor(entries: readonly Value[], problems: Problems) {
    for (const entry of entries) {
      const kind = entry instanceof PyDict && entry.size === 1 ? keyOf(entry) : undefined;
      if (typeof entry === 'string') this.#globs.add(entry);
      else if (entry instanceof PyDict && (kind === 'sls' || kind === 'id')) {
        (kind === 'id' ? this.#ids : this.#globs).add(str(entry.get(kind) ?? null));
      } else {
        const location = entry instanceof PyDict ? entry.originOf(keyOf(entry) ?? null) : undefined;
        const hint = "Write '- id: ID' or '- sls: NAME'.";
        problems.warn({ message: `the exclude ${repr(entry)} is ignored`, location, hint });
      }
    }
  }

  /** Only an SLS that is excluded by its very name loses its `extend` and its `_in` requisites too. */
  names({ sls }: Declaration): boolean {
    return sls !== undefined && this.#globs.has(sls);
  }

  covers({ id, sls }: Declaration): boolean {
    if (this.#ids.has(id)) return true;
    if (sls === undefined) return false;
    const verdict = this.#verdicts.get(sls) ?? [...this.#globs].some((glob) => fnmatch(sls, glob));
    this.#verdicts.set(sls, verdict);
    return verdict;
  }
}
