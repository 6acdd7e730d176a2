import type { Json } from '../base/python/data.ts';
import { PyDict } from '../base/python/dict.ts';
import { itemOrigins, type Origin } from '../base/python/origin.ts';
import { repr } from '../base/python/repr.ts';
import { PyFloat, PyObject, PyTuple, type Value } from '../base/python/value.ts';
import { schema, UntrustedError, type Schema } from '../base/untrusted.ts';

/** Python's own limit on the digits of an int that it reads. */
export const MAX_INT_DIGITS = 4300;

const place = schema.optional(
  schema.object({ file: schema.string(Infinity), line: schema.optional(schema.integer()) }),
);
const [places, text] = [schema.optional(schema.list(place, Infinity)), schema.string(Infinity)];
const digits = schema.string(MAX_INT_DIGITS, /^-?\d+$/);

/** An origin's source line and replaced values stay behind: they may hold what is meant for another qube. */
function encodeOrigins(origins: readonly (Origin | undefined)[] = []): Json[] {
  if (!origins.some(Boolean)) return [];
  return [origins.map((origin) => (origin ? { file: origin.file, line: origin.line ?? null } : null))];
}

/** Hashing a tuple of tuples takes time and memory that double with each level. */
const isNested = (key: Value): boolean => key instanceof PyTuple && key.items.some((item) => item instanceof PyTuple);

/** A value as JSON that keeps Python's types and order. Whatever JSON lacks is a list that starts with a tag. */
export function encodeValue(value: Value): Json {
  if (typeof value === 'bigint') return ['int', String(value)];
  if (value === null || typeof value !== 'object') return value;
  if (value instanceof PyFloat) return ['float', Object.is(value.value, -0) ? '-0' : String(value.value)];
  if (value instanceof Uint8Array) return ['bytes', Buffer.from(value).toString('base64')];
  if (value instanceof PyObject) return encodeValue(value.toData?.() ?? value.str());
  if (value instanceof PyTuple) return ['tuple', value.items.map(encodeValue)];
  if (Array.isArray(value)) return ['list', value.map(encodeValue), ...encodeOrigins(itemOrigins.get(value))];
  const pairs: Json[] = [];
  const origins: (Origin | undefined)[] = [];
  value.forEach((item, key, origin) => {
    pairs.push(encodeValue(isNested(key) ? repr(key) : key), encodeValue(item));
    origins.push(origin);
  });
  return ['dict', pairs, ...encodeOrigins(origins)];
}

const isScalar = (value: Value): boolean =>
  !(Array.isArray(value) || value instanceof PyDict || value instanceof PyTuple);
const isHashable = (key: Value): boolean => (key instanceof PyTuple ? key.items.every(isScalar) : isScalar(key));

function decodeDict(pairs: readonly Value[], origins: readonly (Origin | undefined)[], where: string): PyDict {
  const dict = new PyDict();
  for (let i = 0; i < pairs.length; i += 2) {
    const key = pairs[i] ?? null;
    const item = pairs[i + 1];
    if (!isHashable(key) || item === undefined) throw new UntrustedError(`${where} holds a malformed dict`);
    dict.set(key, item, origins[i / 2]);
  }
  return dict;
}

/** Checks and decodes what `encodeValue` wrote. The depth is bounded by the parser of the message that holds it. */
export const wireValue: Schema<Value> = (wire, where) => {
  if (wire === null || typeof wire === 'string' || typeof wire === 'boolean') return wire;
  if (typeof wire === 'number') return Number.isSafeInteger(wire) ? wire : new PyFloat(wire);
  const [tag, body, origins] = Array.isArray(wire) ? (wire as unknown[]) : [];
  if (tag === 'int') return BigInt(digits(body, where));
  if (tag === 'float') return new PyFloat(Number(text(body, where)));
  if (tag === 'bytes') return Buffer.from(text(body, where), 'base64');
  if (!Array.isArray(body) || (tag !== 'tuple' && tag !== 'list' && tag !== 'dict')) {
    throw new UntrustedError(`${where} is not a value`);
  }
  const [items, found] = [body.map((item) => wireValue(item, where)), places(origins, where)];
  if (tag === 'tuple') return new PyTuple(items);
  if (tag === 'dict') return decodeDict(items, found ?? [], where);
  if (found) itemOrigins.set(items, found);
  return items;
};
