import { QctlError } from '../diagnostics/diagnostic.ts';
import { PyDict } from './dict.ts';
import { typeName } from './repr.ts';
import { compareText } from './text.ts';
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
  return a.length === b.length && a.every((item, i) => item === b[i] || equals(item, b[i]!));
}

/** Python's `==`. */
export function equals(a: Value, b: Value): boolean {
  if (typeof a === 'string' && typeof b === 'string') return a === b;
  if (a instanceof PyObject) return a.equals(b);
  if (b instanceof PyObject) return b.equals(a);
  const [x, y] = [numeric(a), numeric(b)];
  // Unlike `===`, this holds between a number and a bigint.
  if (x !== undefined && y !== undefined) return x <= y && x >= y;
  if (Array.isArray(a)) return Array.isArray(b) && sameItems(a, b);
  if (a instanceof PyTuple) return b instanceof PyTuple && sameItems(a.items, b.items);
  if (a instanceof Uint8Array) return b instanceof Uint8Array && Buffer.compare(a, b) === 0;
  if (!(a instanceof PyDict && b instanceof PyDict)) return a === b;
  return a.size === b.size && [...a].every(([key, value]) => b.has(key) && equals(value, b.get(key) ?? null));
}

function orderItems(a: readonly Value[], b: readonly Value[], operator: string): number {
  const at = a.findIndex((item, i) => i < b.length && !equals(item, b[i]!));
  return at < 0 ? a.length - b.length : order(a[at]!, b[at]!, operator);
}

/** Python's `<` and its kin, as a number below, at or above zero. It is NaN where neither value comes first. */
export function order(a: Value, b: Value, operator = '<'): number {
  if (typeof a === 'string' && typeof b === 'string') return compareText(a, b);
  const [x, y] = [numeric(a), numeric(b)];
  if (x !== undefined && y !== undefined) return x < y ? -1 : x > y ? 1 : x >= y ? 0 : NaN;
  if (Array.isArray(a) && Array.isArray(b)) return orderItems(a, b, operator);
  if (a instanceof PyTuple && b instanceof PyTuple) return orderItems(a.items, b.items, operator);
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  const forward = a instanceof PyObject ? a.compare?.(b) : undefined;
  if (forward !== undefined) return forward;
  const backward = b instanceof PyObject ? b.compare?.(a) : undefined;
  if (backward !== undefined) return -backward;
  throw new QctlError(`'${operator}' not supported between instances of '${typeName(a)}' and '${typeName(b)}'`);
}
