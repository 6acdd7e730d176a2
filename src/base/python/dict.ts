import { QctlError } from '../diagnostics/diagnostic.ts';
import type { Origin } from './origin.ts';
import { PyFloat, PyObject, PyTuple, type Value } from './value.ts';

/** Keys that are equal in Python, such as 1, 1.0 and True, get the same text. An ordinary string is its own. */
export function hashKey(key: Value): string {
  if (typeof key === 'string') return key.charCodeAt(0) === 0 ? `\0s${key}` : key;
  if (key === null) return '\0None';
  if (typeof key !== 'object') return `\0n${BigInt(key)}`;
  if (key instanceof PyFloat) return `\0n${Number.isInteger(key.value) ? BigInt(key.value) : key.value}`;
  if (key instanceof PyTuple) return `\0t${JSON.stringify(key.items.map(hashKey))}`;
  if (key instanceof Uint8Array) return `\0b${Buffer.from(key).toString('hex')}`;
  if (key instanceof PyObject) return key.hashKey();
  throw new QctlError(`unhashable type: '${Array.isArray(key) ? 'list' : 'dict'}'`);
}

interface DictItem {
  readonly key: Value;
  readonly value: Value;
  readonly origin: Origin | undefined;
}

/** Python's dict: ordered, with any hashable key. Each key may remember where it was written. */
export class PyDict implements Iterable<[Value, Value]> {
  readonly #entries = new Map<string, DictItem>();
  /** Stands for an `OrderedDict`, which differs only in that the `yaml` filter does not sort its keys. */
  ordered = false;

  constructor(entries?: Iterable<readonly [Value, Value]>) {
    if (entries) for (const [key, value] of entries) this.set(key, value);
  }

  get size(): number {
    return this.#entries.size;
  }

  has(key: Value): boolean {
    return this.#entries.has(hashKey(key));
  }

  get(key: Value): Value | undefined {
    return this.#entries.get(hashKey(key))?.value;
  }

  originOf(key: Value): Origin | undefined {
    return this.#entries.get(hashKey(key))?.origin;
  }

  set(key: Value, value: Value, origin?: Origin): this {
    const hash = hashKey(key);
    const old = this.#entries.get(hash);
    this.#entries.set(hash, old ? { key: old.key, value, origin: origin ?? old.origin } : { key, value, origin });
    return this;
  }

  /** Sets a key that is not there yet. */
  setDefault(key: Value, value: Value): void {
    if (!this.#entries.has(hashKey(key))) this.set(key, value);
  }

  delete(key: Value): boolean {
    return this.#entries.delete(hashKey(key));
  }

  clear(): void {
    this.#entries.clear();
  }

  /** Much cheaper than iterating, in code that runs too briefly for V8 to optimise it. */
  forEach(visit: (value: Value, key: Value, origin: Origin | undefined) => void): void {
    this.#entries.forEach((entry) => visit(entry.value, entry.key, entry.origin));
  }

  firstKey(): Value | undefined {
    return this.#entries.values().next().value?.key;
  }

  keys(): Value[] {
    return [...this.#entries.values()].map((entry) => entry.key);
  }

  values(): Value[] {
    return [...this.#entries.values()].map((entry) => entry.value);
  }

  /** A shallow copy that keeps the origins, and is ordered if this is. */
  copy(): PyDict {
    const copy = new PyDict();
    copy.ordered = this.ordered;
    this.#entries.forEach((entry, hash) => copy.#entries.set(hash, entry));
    return copy;
  }

  *[Symbol.iterator](): Iterator<[Value, Value]> {
    for (const { key, value } of this.#entries.values()) yield [key, value];
  }
}
