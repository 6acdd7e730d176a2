import { PyDict } from './dict.ts';
import { PyFloat, PyObject, PyTuple, type Value } from './value.ts';

/** Python's `bool(value)`. A missing value is false. */
export function truthy(value: Value | undefined): boolean {
  if (value === null || typeof value !== 'object') return Boolean(value);
  if (value instanceof PyFloat) return value.value !== 0;
  if (value instanceof PyDict) return value.size > 0;
  if (value instanceof PyTuple) return value.items.length > 0;
  return value instanceof PyObject ? value.truthy() : value.length > 0;
}

/** The number that a bool, an int or a float stands for. */
export function numeric(value: Value): number | bigint | undefined {
  if (typeof value === 'number' || typeof value === 'bigint') return value;
  if (typeof value === 'boolean') return Number(value);
  return value instanceof PyFloat ? value.value : undefined;
}

function sameItems(a: readonly Value[], b: readonly Value[]): boolean {
  return a.length === b.length && a.every((item, i) => equals(item, b[i]!));
}

/** Python's `==`. */
export function equals(a: Value, b: Value): boolean {
  if (a instanceof PyObject) return a.equals(b);
  if (b instanceof PyObject) return b.equals(a);
  const [x, y] = [numeric(a), numeric(b)];
  if (x !== undefined && y !== undefined) return x <= y && x >= y;
  if (Array.isArray(a)) return Array.isArray(b) && sameItems(a, b);
  if (a instanceof PyTuple) return b instanceof PyTuple && sameItems(a.items, b.items);
  if (a instanceof Uint8Array) return b instanceof Uint8Array && Buffer.compare(a, b) === 0;
  if (!(a instanceof PyDict && b instanceof PyDict)) return a === b;
  return a.size === b.size && [...a].every(([key, value]) => b.has(key) && equals(value, b.get(key) ?? null));
}
