import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { toValue } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import { toInt, type Value } from '../../base/python/value.ts';

/** Levels of lists and mappings in what a tree's code hands over. Data that holds itself ends here too. */
export const MAX_DATA_DEPTH = 100;

const isMapping = (data: object): boolean => [Object.prototype, null].includes(Object.getPrototypeOf(data) as object);

function kindOf(data: unknown): string {
  if (data === undefined) return 'undefined';
  return `a ${typeof data === 'object' ? data?.constructor.name : typeof data}`;
}

/** Checks data from a tree's code, and makes it a value. `what` names it in errors, as in "the result". */
export function fromPlain(whole: unknown, what: string): Value {
  function convert(data: unknown, path: readonly string[]): Value {
    if (data === null || typeof data === 'string' || typeof data === 'boolean' || data instanceof Uint8Array)
      return data;
    if (typeof data === 'number') return toValue(data);
    if (typeof data === 'bigint') return toInt(data);
    if (path.length > MAX_DATA_DEPTH) {
      throw new QctlError(`${what} is nested more than ${MAX_DATA_DEPTH} deep`, { hint: 'Does it hold itself?' });
    }
    if (Array.isArray(data)) return Array.from(data, (item, index) => convert(item, [...path, String(index)]));
    if (typeof data === 'object' && isMapping(data)) {
      const entries = Object.entries(data).filter(([, item]) => item !== undefined);
      return new PyDict(entries.map(([key, item]) => [key, convert(item, [...path, key])]));
    }
    const where = path.length > 0 ? `holds ${kindOf(data)} at '${path.join(':')}'` : `is ${kindOf(data)}`;
    throw new QctlError(`${what} ${where}, which is not plain data`, {
      hint:
        data instanceof Promise ? 'An await is missing.' : 'Use objects, arrays, strings, numbers, booleans and null.',
    });
  }
  return convert(whole, []);
}

export function dictFromPlain(data: unknown, what: string): PyDict {
  const value = fromPlain(data, what);
  if (value instanceof PyDict) return value;
  throw new QctlError(`${what} must be an object`);
}
