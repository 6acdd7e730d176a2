import { PyDict } from './dict.ts';
import { itemOrigins } from './origin.ts';
import { str } from './repr.ts';
import { PyFloat, PyObject, PyTuple, type Value } from './value.ts';

/** Python values and plain JavaScript data, freely mixed. A property that is `undefined` is left out. */
export type Data = Value | readonly Data[] | { readonly [key: string]: Data | undefined };

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export function toValue(data: Data): Value {
  if (typeof data === 'number') return Number.isSafeInteger(data) ? data : new PyFloat(data);
  if (data === null || typeof data !== 'object' || data instanceof PyDict || data instanceof PyFloat) return data;
  if (data instanceof PyTuple || data instanceof PyObject || data instanceof Uint8Array) return data;
  if (Array.isArray(data)) {
    const items = (data as readonly Data[]).map(toValue);
    // A list that is already a value keeps its identity, and with it the origins of its items.
    return items.every((item, i) => item === data[i]) ? data : items;
  }
  return toDict(data as Readonly<Record<string, Data | undefined>>);
}

export function toDict(data: PyDict | Readonly<Record<string, Data | undefined>>): PyDict {
  if (data instanceof PyDict) return data;
  const dict = new PyDict();
  Object.keys(data).forEach((key) => data[key] === undefined || dict.set(key, toValue(data[key])));
  return dict;
}

/** Plain JavaScript data. Keys become strings, and whole floats cannot be told from ints any more. */
export function toPlain(value: Value): Json {
  if (typeof value === 'bigint') return Number(value);
  if (value === null || typeof value !== 'object') return value;
  if (value instanceof PyFloat) return value.value;
  if (value instanceof Uint8Array) return Buffer.from(value).toString();
  if (value instanceof PyObject) return toPlain(value.toData?.() ?? value.str());
  if (value instanceof PyDict) return Object.fromEntries([...value].map(([key, item]) => [str(key), toPlain(item)]));
  return (value instanceof PyTuple ? value.items : value).map(toPlain);
}

/** Python's `copy.deepcopy` for lists and dicts, keeping their origins. */
export function deepCopy<T extends Value>(value: T): T;
export function deepCopy(value: Value): Value {
  if (typeof value !== 'object') return value;
  if (value instanceof PyDict) {
    const copy = value.copy();
    value.forEach((item, key) => typeof item === 'object' && copy.set(key, deepCopy(item)));
    return copy;
  }
  if (!Array.isArray(value)) return value;
  const copy = value.map((item) => deepCopy(item));
  const origins = itemOrigins.get(value);
  if (origins) itemOrigins.set(copy, origins);
  return copy;
}
