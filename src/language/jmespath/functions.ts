import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { equals, truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { contains, lengthOf, sorted } from '../../base/python/iterate.ts';
import { dumpJson } from '../../base/python/json.ts';
import { parseNumber, truncate } from '../../base/python/numbers.ts';
import { absolute, operate, sumOf } from '../../base/python/operators.ts';
import { typeName } from '../../base/python/repr.ts';
import { calling, entryOf, real, text, wrongType, ArgumentError, type Table } from '../../base/python/signature.ts';
import { sliceOf } from '../../base/python/subscript.ts';
import { PyObject, type Value } from '../../base/python/value.ts';

export type Query = (value: Value) => Value;

/** `&expression`: a query that is handed to a function unanswered. */
export class ExpressionReference extends PyObject {
  readonly typeName = 'expref';

  constructor(readonly query: Query) {
    super();
  }
}

const KINDS: Table<string> = {
  NoneType: 'null',
  bool: 'boolean',
  int: 'number',
  float: 'number',
  str: 'string',
  list: 'array',
  dict: 'object',
};

export const kindOf = (value: Value): string => entryOf(KINDS, typeName(value)) ?? typeName(value);
/** Unlike in Python, 0 is true, and is not equal to false. */
export const isTrue = (value: Value): boolean => kindOf(value) === 'number' || truthy(value);
export const same = (a: Value, b: Value): boolean => kindOf(a) === kindOf(b) && equals(a, b);

function list(value: Value): Value[] {
  if (!Array.isArray(value)) throw wrongType(value, 'an array');
  return value;
}

function dict(value: Value): PyDict {
  if (!(value instanceof PyDict)) throw wrongType(value, 'an object');
  return value;
}

function query(value: Value): Query {
  if (!(value instanceof ExpressionReference)) throw wrongType(value, 'an &expression');
  return value.query;
}

/** A function that declares no parameters takes any number. */
const FUNCTIONS: Table<(...args: Value[]) => Value> = {
  abs: (number) => absolute(number),
  avg: (items) => (list(items).length > 0 ? operate('/', sumOf(list(items)), lengthOf(items)) : null),
  ceil: (number) => truncate(Math.ceil(real(number))),
  contains: (holder, item) => contains(typeof holder === 'string' ? holder : list(holder), item),
  ends_with: (whole, end) => text(whole).endsWith(text(end)),
  floor: (number) => truncate(Math.floor(real(number))),
  join: (glue, items) =>
    list(items)
      .map((item) => text(item))
      .join(text(glue)),
  keys: (object) => dict(object).keys(),
  length: (value) => lengthOf(value),
  map: (each, items) => list(items).map(query(each)),
  max: (items) => sorted(list(items)).at(-1) ?? null,
  max_by: (items, key) => sorted(list(items), query(key), true)[0] ?? null,
  merge: (...objects) => new PyDict(objects.flatMap((object) => [...dict(object)])),
  min: (items) => sorted(list(items))[0] ?? null,
  min_by: (items, key) => sorted(list(items), query(key))[0] ?? null,
  not_null: (...values) => values.find((value) => value !== null) ?? null,
  reverse: (value) => sliceOf(value, undefined, undefined, -1),
  sort: (items) => sorted(list(items)),
  sort_by: (items, key) => sorted(list(items), query(key)),
  starts_with: (whole, start) => text(whole).startsWith(text(start)),
  sum: (items) => sumOf(list(items)),
  to_array: (value) => (Array.isArray(value) ? value : [value]),
  to_number: (value) =>
    typeof value === 'string' ? (parseNumber(value) ?? null) : kindOf(value) === 'number' ? value : null,
  to_string: (value) => (typeof value === 'string' ? value : dumpJson(value, { separators: [',', ':'] })),
  type: (value) => kindOf(value),
  values: (object) => dict(object).values(),
};

export function callFunction(name: string, args: readonly Value[]): Value {
  const run = entryOf(FUNCTIONS, name);
  if (!run)
    throw new QctlError(`JMESPath has no function '${name}'`, { hint: didYouMean(name, Object.keys(FUNCTIONS)) });
  return calling(`JMESPath's ${name}()`, () => {
    if (run.length > 0 && run.length !== args.length) throw new ArgumentError(`takes ${run.length} argument(s)`);
    return run(...args);
  });
}
