import { QctlError } from '../diagnostics/diagnostic.ts';
import { equals, order } from './compare.ts';
import { PyDict } from './dict.ts';
import { checkItemCount } from './limits.ts';
import { typeName } from './repr.ts';
import { codePoints } from './text.ts';
import { PyObject, PyTuple, type Value } from './value.ts';

/** A generator: true whatever it holds, without a length, and used up by reading. */
export class PyIterator extends PyObject {
  readonly typeName = 'generator';
  readonly #items: Iterator<Value>;
  /** The items that have been read. */
  readonly given: Value[] = [];

  constructor(items: Iterable<Value>) {
    super();
    this.#items = items[Symbol.iterator]();
  }

  override iterate(): Iterable<Value> {
    // With no `return` method, a reader that stops early leaves the rest for the next one.
    const next = (): IteratorResult<Value> => {
      checkItemCount(this.given.length);
      const step = this.#items.next();
      if (!step.done) this.given.push(step.value);
      return step;
    };
    return { [Symbol.iterator]: () => ({ next }) };
  }

  override toData(): Value {
    return toList(this);
  }
}

/** A dict's pairs, each as it is when its turn comes. As in Python, the keys must stay the same meanwhile. */
export function* iterateDict(dict: PyDict, pick: (pair: [Value, Value]) => Value): Iterable<Value> {
  const { size } = dict;
  let left = size;
  for (const pair of dict) {
    if (left-- === 0) throw changedMeanwhile('dictionary keys changed');
    yield pick(pair);
    if (dict.size !== size) throw changedMeanwhile('dictionary changed size');
  }
}

const changedMeanwhile = (what: string): QctlError =>
  new QctlError(`${what} during iteration`, { hint: "To add or remove keys, loop over a copy: add '| list'." });

export function tryIterate(value: Value): Iterable<Value> | undefined {
  if (typeof value === 'string' || Array.isArray(value) || value instanceof Uint8Array) return value;
  if (value instanceof PyDict) return iterateDict(value, ([key]) => key);
  if (value instanceof PyTuple) return value.items;
  return value instanceof PyObject ? value.iterate?.() : undefined;
}

/** Python's `iter(value)`. */
export function iterate(value: Value): Iterable<Value> {
  const items = tryIterate(value);
  if (items === undefined) throw new QctlError(`'${typeName(value)}' object is not iterable`);
  return items;
}

/** Python's `list(value)`: always a new list. */
export function toList(value: Value): Value[] {
  if (Array.isArray(value)) return value.slice();
  const list: Value[] = [];
  for (const item of iterate(value)) checkItemCount(list.push(item));
  return list;
}

/** The items of a list or a tuple. */
export function sequenceItems(value: Value): readonly Value[] | undefined {
  return Array.isArray(value) ? value : value instanceof PyTuple ? value.items : undefined;
}

export function tryLength(value: Value): number | undefined {
  if (typeof value === 'string') return codePoints(value).length;
  if (value instanceof PyDict) return value.size;
  if (value instanceof PyObject) return value.length?.();
  return value instanceof Uint8Array ? value.length : sequenceItems(value)?.length;
}

/** Python's `len(value)`. */
export function lengthOf(value: Value): number {
  const length = tryLength(value);
  if (length !== undefined) return length;
  const hint = value instanceof PyIterator ? "Put '| list' first." : undefined;
  throw new QctlError(`object of type '${typeName(value)}' has no len()`, { hint });
}

/** Python's `item in holder`. */
export function contains(holder: Value, item: Value): boolean {
  if (holder instanceof PyDict) return holder.has(item);
  if (holder instanceof PyObject && holder.contains) return holder.contains(item);
  if (holder instanceof Uint8Array && item instanceof Uint8Array)
    return Buffer.from(holder).includes(Buffer.from(item));
  if (typeof holder === 'string') {
    const part = item instanceof PyObject ? item.toData?.() : item;
    if (typeof part === 'string') return holder.includes(part);
    throw new QctlError(`'in <string>' requires string as left operand, not ${typeName(item)}`);
  }
  for (const member of iterate(holder)) if (member === item || equals(member, item)) return true;
  return false;
}

/** The items of `a, b = value`. */
export function unpack(value: Value, count: number): Value[] {
  const items = toList(value);
  if (items.length === count) return items;
  const problem = items.length > count ? 'too many' : 'not enough';
  throw new QctlError(`${problem} values to unpack (expected ${count}, got ${items.length})`, {
    hint: typeof value === 'string' ? 'To loop over the keys and values of a dict, use its .items().' : undefined,
  });
}

/** Python's `sorted`. */
export function sorted(
  items: readonly Value[],
  key: (item: Value) => Value = (item) => item,
  reverse = false,
): Value[] {
  const keyed = items.map((item) => ({ item, key: key(item) }));
  keyed.sort((a, b) => (reverse ? order(b.key, a.key) : order(a.key, b.key)));
  return keyed.map(({ item }) => item);
}
