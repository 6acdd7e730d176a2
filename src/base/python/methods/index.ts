import { numeric } from '../compare.ts';
import { PyDict } from '../dict.ts';
import { bitLength } from '../numbers.ts';
import { boundMethod, plain, type Builtin, type Table } from '../signature.ts';
import { NamedTuple, PyFloat, PyObject, PyTuple, type Value } from '../value.ts';
import { BYTES_METHODS } from './bytes.ts';
import { DICT_METHODS } from './dict.ts';
import { LIST_METHODS, TUPLE_METHODS } from './list.ts';
import { STR_METHODS } from './str.ts';

const INT_METHODS: Table<Builtin<number | bigint>> = { bit_length: plain(bitLength) };
const FLOAT_METHODS: Table<Builtin<number>> = { is_integer: plain((self) => Number.isInteger(self)) };

/** Python's `getattr(value, name)`; nothing where that would raise. */
export function attributeOf(value: Value, name: string): Value | undefined {
  if (typeof value === 'string') return boundMethod(STR_METHODS, value, name);
  if (value instanceof PyDict) return boundMethod(DICT_METHODS, value, name);
  if (Array.isArray(value)) return boundMethod(LIST_METHODS, value, name);
  if (value instanceof PyObject) return value.attribute?.(name);
  if (value instanceof NamedTuple && value.fields.has(name)) return value.fields.get(name);
  if (value instanceof PyTuple) return boundMethod(TUPLE_METHODS, value.items, name);
  if (value instanceof Uint8Array) return boundMethod(BYTES_METHODS, value, name);
  if (value instanceof PyFloat) return boundMethod(FLOAT_METHODS, value.value, name);
  const number = numeric(value);
  return number === undefined ? undefined : boundMethod(INT_METHODS, number, name);
}

/** The attributes of a value, to suggest a near one. */
export function attributeNames(value: Value): Iterable<string> {
  if (value instanceof PyObject) return value.names?.() ?? [];
  if (value instanceof PyDict) return Object.keys(DICT_METHODS);
  return Object.keys(typeof value === 'string' ? STR_METHODS : Array.isArray(value) ? LIST_METHODS : {});
}
