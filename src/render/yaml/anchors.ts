import { didYouMean } from '../../diagnostics/near-name.ts';
import type { Value } from '../python/value.ts';
import type { Source } from '../source.ts';
import { yamlError } from './input.ts';
import { MAX_YAML_DEPTH, type Token } from './scanner.ts';

/** How much the aliases of one document may stand for, in all: a node counts 1, and so do 64 characters of text. */
export const MAX_ALIAS_EXPANSION = 2_000_000;

interface Anchored {
  readonly value: Value;
  readonly size: number;
  readonly height: number;
}

/** The anchors of one document. It measures each, so that a few lines of aliases cannot stand for gigabytes. */
export class Anchors {
  /** Without a value while the anchored node is being read. */
  readonly #byName = new Map<string, Anchored | undefined>();
  #size = 0;
  #expansion = 0;
  #deepest = 0;

  constructor(private readonly source: Source) {}

  /** Counts a node that was written out. */
  count(depth: number, text: string): void {
    this.#size += 1 + (text.length >> 6);
    this.#deepest = Math.max(this.#deepest, depth);
  }

  define({ text: name, offset }: Token, depth: number, read: () => Value): Value {
    if (this.#byName.has(name)) {
      throw yamlError(this.source, offset, `found duplicate anchor '${name}'`, 'Give each anchor its own name.');
    }
    this.#byName.set(name, undefined);
    const [sizeBefore, deepestBefore] = [this.#size, this.#deepest];
    this.#deepest = depth;
    const value = read();
    this.#byName.set(name, { value, size: this.#size - sizeBefore, height: this.#deepest - depth });
    this.#deepest = Math.max(this.#deepest, deepestBefore);
    return value;
  }

  resolve({ text: name, offset }: Token, depth: number): Value {
    const fail = (message: string, hint?: string): Error => yamlError(this.source, offset, message, hint);
    const anchored = this.#byName.get(name);
    if (!anchored && this.#byName.has(name)) throw fail(`the alias '${name}' stands inside its own anchor`);
    if (!anchored) {
      const hint = didYouMean(name, this.#byName.keys()) ?? 'Put text that begins with * in quotes.';
      throw fail(`found undefined alias '${name}'`, hint);
    }
    this.#size += anchored.size;
    this.#expansion += anchored.size;
    this.#deepest = Math.max(this.#deepest, depth + anchored.height);
    if (this.#expansion > MAX_ALIAS_EXPANSION) {
      throw fail(`the aliases expand to more than the limit of ${MAX_ALIAS_EXPANSION} values`, 'Use fewer of them.');
    }
    if (depth + anchored.height > MAX_YAML_DEPTH) {
      throw fail(`the aliases nest deeper than the limit of ${MAX_YAML_DEPTH} levels`, 'Flatten the data.');
    }
    return anchored.value;
  }
}
