import { equals, truthy } from '../../../base/python/compare.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { fnmatch } from '../../../base/python/fnmatch.ts';
import { contains, iterate, lengthOf, PyIterator, toList, tryIterate } from '../../../base/python/iterate.ts';
import { checkItemCount } from '../../../base/python/limits.ts';
import { operate, sumOf } from '../../../base/python/operators.ts';
import { compilePattern } from '../../../base/python/regex.ts';
import { typeName } from '../../../base/python/repr.ts';
import { PySet, type SetOperation } from '../../../base/python/set.ts';
import {
  anything,
  asDict,
  flag,
  integer,
  optional,
  plain,
  real,
  takes,
  text,
  withDefault,
  type Table,
} from '../../../base/python/signature.ts';
import { PyFloat, PyTuple, type Value } from '../../../base/python/value.ts';
import type { Filter } from './index.ts';
import { toReal } from './numbers.ts';
import { getter } from './selection.ts';
import { folded } from './sequences.ts';

/** Salt's filters keep the order of a list or a dict, and make a set of anything else. */
export function isMutable(value: Value): boolean {
  if (Array.isArray(value) || value instanceof PyDict || value instanceof PySet) return true;
  return ['dict_keys', 'dict_items'].includes(typeName(value));
}

const isScalar = (value: Value): boolean => typeof value !== 'object' || value instanceof PyFloat;

/** Tells quickly whether an item is among those added, even where some are lists or dicts. */
class Seen {
  readonly #scalars = new PyDict();
  readonly #others: Value[] = [];

  constructor(items: Iterable<Value> = []) {
    for (const item of items) this.add(item);
  }

  has(item: Value): boolean {
    return isScalar(item) ? this.#scalars.has(item) : contains(this.#others, item);
  }

  /** True if the item is new. */
  add(item: Value): boolean {
    if (this.has(item)) return false;
    if (isScalar(item)) this.#scalars.set(item, null);
    else this.#others.push(item);
    return true;
  }
}

function distinct(items: readonly Value[], key = (item: Value): Value => item): Value[] {
  const seen = new Seen();
  return items.filter((item) => seen.add(key(item)));
}

function those(from: Value, other: Value, present: boolean): Value[] {
  const seen = typeof other === 'string' ? undefined : new Seen(iterate(other));
  return toList(from).filter((item) => (seen?.has(item) ?? contains(other, item)) === present);
}

function combining(operation: SetOperation, inOrder: (a: Value, b: Value) => Value[]): Filter {
  return takes({ lst2: anything }, (a, { lst2: b }) =>
    isMutable(a) || isMutable(b) ? distinct(inOrder(a, b)) : new PySet(iterate(a))[operation](new PySet(iterate(b))),
  );
}

/** Salt's `unique` takes no arguments. Given some, this is Jinja's. */
const unique: Filter = takes({ case_sensitive: optional(flag), attribute: optional(anything) }, (value, args, site) => {
  if (args.case_sensitive === undefined && args.attribute === undefined) {
    return isMutable(value) ? distinct(toList(value)) : new PySet(iterate(value));
  }
  const get = getter(site, args.attribute);
  return new PyIterator(distinct(toList(value), (item) => folded(get(item), args.case_sensitive ?? false)));
});

const isIter = (value: Value): boolean => typeof value !== 'string' && tryIterate(value) !== undefined;

function flatten(value: Value, levels: number, keepNulls: boolean, flat: Value[] = []): Value[] {
  for (const item of iterate(value)) {
    if (!keepNulls && (item === null || item === 'None' || item === 'null')) continue;
    if (levels >= 1 && isIter(item)) flatten(item, levels - 1, keepNulls, flat);
    else checkItemCount(flat.push(item));
  }
  return flat;
}

const compareDicts: Filter = takes({ new: anything }, (value, args) => {
  const [before, after, changes] = [asDict(value), asDict(args.new), new PyDict()];
  for (const key of distinct([...before.keys(), ...after.keys()])) {
    const [old, now] = [before.get(key), after.get(key)];
    if (old !== undefined && now !== undefined && equals(old, now)) continue;
    const sides = now === undefined ? { new: '', old: old! } : { old: old === undefined ? '' : old, new: now };
    changes.set(key, new PyDict(Object.entries(sides)));
  }
  return changes;
});

/** Each entry of a whitelist or a blacklist is a glob, or else a regular expression. */
function listMatches(list: Value, name: string): boolean {
  return (typeof list === 'string' ? [list] : toList(list)).some((entry) => {
    const pattern = text(entry);
    try {
      return fnmatch(name, pattern) || compilePattern(`\\A${pattern}\\Z`).match(name) !== undefined;
    } catch {
      return false;
    }
  });
}

const trueCount = (value: Value): number => toList(value).filter(truthy).length;

export const COLLECTION_FILTERS: Table<Filter> = {
  avg: plain((value) =>
    isMutable(value) ? operate('/', sumOf(toList(value)), lengthOf(value)) : new PyFloat(toReal(value) ?? real(value)),
  ),
  check_whitelist_blacklist: takes(
    { whitelist: withDefault(anything, null), blacklist: withDefault(anything, null) },
    (value, { whitelist, blacklist }) =>
      !(truthy(blacklist) && listMatches(blacklist, text(value))) &&
      (!truthy(whitelist) || listMatches(whitelist, text(value))),
  ),
  compare_dicts: compareDicts,
  compare_lists: takes({ new: anything }, (old, args) => {
    const sides = { new: those(args.new, old, false), old: those(old, args.new, false) };
    return new PyDict(Object.entries(sides).filter(([, items]) => items.length > 0));
  }),
  difference: combining('difference', (a, b) => those(a, b, false)),
  exactly_n_true: takes({ amount: withDefault(integer, 1) }, (value, { amount }) => trueCount(value) === amount),
  exactly_one_true: plain((value) => trueCount(value) === 1),
  flatten: takes({ levels: optional(real), preserve_nulls: flag }, (value, args) =>
    flatten(value, args.levels ?? Infinity, args.preserve_nulls),
  ),
  intersect: combining('intersection', (a, b) => those(a, b, true)),
  is_iter: plain(isIter),
  is_list: plain((value) => Array.isArray(value)),
  sequence: plain((value) =>
    Array.isArray(value) || [PyTuple, PySet, PyDict].some((kind) => value instanceof kind) ? value : [value],
  ),
  substring_in_list: takes({ list_to_search: anything }, (value, args) =>
    toList(args.list_to_search).some((item) => contains(item, value)),
  ),
  symmetric_difference: combining('symmetricDifference', (a, b) => [...those(a, b, false), ...those(b, a, false)]),
  union: combining('union', (a, b) => toList(operate('+', a, b))),
  unique,
};
