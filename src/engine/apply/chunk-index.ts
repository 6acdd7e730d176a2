import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { fnmatch, WILDCARD } from '../../base/python/fnmatch.ts';
import type { Chunk } from '../compile/compile.ts';
import { includedBy } from '../compile/include-graph.ts';
import { KEY_SEPARATOR } from '../context/state-report.ts';

/** What a requisite names. `module` is a state module, `sls`, or `id` for any module. */
export interface Reference {
  readonly module: string;
  readonly name: string;
}

/** Looking for a near name takes a pass over all names, so a run with very many misses stops suggesting. */
const MAX_SUGGESTIONS = 50;

export const functionOf = (chunk: Chunk): string => `${chunk.state}.${chunk.fun}`;

/** Salt's key for the result of a state. */
export const tagOf = ({ state, id, name, fun }: Chunk): string => [state, id, name, fun].join(KEY_SEPARATOR);

/** Positions of chunks by a text. A glob is tried only on the texts that start as it does. */
class TextIndex {
  readonly positions = new Map<string, number[]>();
  #sorted: string[] | undefined;

  add(text: string, position: number): void {
    const found = this.positions.get(text);
    if (found) found.push(position);
    else this.positions.set(text, [position]);
  }

  matching(glob: string): number[] {
    const texts = [glob];
    if (WILDCARD.test(glob)) {
      const sorted = (this.#sorted ??= [...this.positions.keys()].sort());
      const prefix = glob.slice(0, glob.search(WILDCARD));
      let [low, high] = [0, sorted.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (sorted[middle]! < prefix) low = middle + 1;
        else high = middle;
      }
      for (; sorted[low]?.startsWith(prefix); low++) if (fnmatch(sorted[low]!, glob)) texts.push(sorted[low]!);
    }
    return [...new Set(texts.flatMap((text) => this.positions.get(text) ?? []))].sort((a, b) => a - b);
  }
}

/** Finds the states that a requisite names, without a pass over all of them. */
export class ChunkIndex {
  readonly #byName = new TextIndex();
  readonly #bySls = new TextIndex();
  readonly #found = new Map<string, readonly Chunk[]>();
  #suggestions = 0;

  constructor(private readonly chunks: readonly Chunk[]) {
    chunks.forEach(({ id, name, sls }, position) => {
      this.#byName.add(id, position);
      this.#byName.add(name, position);
      if (sls !== undefined) this.#bySls.add(sls, position);
    });
  }

  /** An SLS stands for its own states. One that has none stands for all that it includes. */
  #inSls(name: string): number[] {
    const own = this.#bySls.matching(name);
    if (own.length > 0) return own;
    const files = includedBy(this.chunks[0]?.includes, name);
    return [...files].flatMap((sls) => this.#bySls.positions.get(sls) ?? []).sort((a, b) => a - b);
  }

  find({ module, name }: Reference): readonly Chunk[] {
    const key = `${module}:${name}`;
    let found = this.#found.get(key);
    if (!found) {
      const named = (module === 'sls' ? this.#inSls(name) : this.#byName.matching(name)).map((at) => this.chunks[at]!);
      found = module === 'sls' || module === 'id' ? named : named.filter((chunk) => chunk.state === module);
      this.#found.set(key, found);
    }
    return found;
  }

  /** What to try where `find` found nothing. */
  suggest({ module, name }: Reference): string | undefined {
    if (++this.#suggestions > MAX_SUGGESTIONS) return undefined;
    if (module === 'sls') {
      const near = didYouMean(name, this.#bySls.positions.keys());
      return near ?? 'That file must be included, and must hold or include a state.';
    }
    const [other] = this.find({ module: 'id', name });
    return other ? `Did you mean '${other.state}: ${name}'?` : didYouMean(name, this.#byName.positions.keys());
  }
}
