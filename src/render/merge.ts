import { equals } from './python/compare.ts';
import { deepCopy } from './python/data.ts';
import { PyDict } from './python/dict.ts';
import { itemOrigins, type Origin } from './python/origin.ts';
import type { Value } from './python/value.ts';

export const MERGE_STRATEGIES = ['smart', 'recurse', 'overwrite', 'aggregate', 'list', 'none'] as const;

export interface MergeOptions {
  /** `smart` unless set; also `recurse`, `overwrite`, `aggregate`, `list` and `none`. */
  readonly strategy?: string;
  readonly mergeLists?: boolean;
}

/** Stands for data that no file set, such as the command line's `pillar=`. */
export const NO_FILE: Origin = { file: '(not from a file)' };

/** Gives `key` the value that it has in `over`, and notes in its origin what it had before. */
function replace(target: PyDict, over: PyDict, key: Value): void {
  const [value, origin] = [over.get(key) ?? null, over.originOf(key)];
  const [oldValue, oldOrigin] = [target.get(key), target.originOf(key)];
  if (oldValue === undefined || (!origin && !oldOrigin)) return void target.set(key, value, origin);
  const { replaced: earlier = [], ...place } = oldOrigin ?? NO_FILE;
  const replaced = [...earlier, { value: oldValue, origin: oldOrigin && place }, ...(origin?.replaced ?? [])];
  target.set(key, value, { ...(origin ?? NO_FILE), replaced });
}

/** A deep copy of `first`, then the items of `second` that it lacks. What is shared shows as anchors in YAML. */
function joinLists(first: Value[], second: readonly Value[]): Value[] {
  const texts = new Set(first);
  const isNew = (item: Value): boolean =>
    typeof item === 'string' ? !texts.has(item) : !first.some((other) => equals(item, other));
  const added = [...second.keys()].filter((index) => isNew(second[index]!));
  const joined = [...deepCopy(first), ...added.map((index) => second[index]!)];
  itemOrigins.set(joined, [
    ...first.map((_, index) => itemOrigins.get(first)?.[index]),
    ...added.map((index) => itemOrigins.get(second)?.[index]),
  ]);
  return joined;
}

/** Salt's `dictupdate.update`: merges `over` into `target` itself, at every depth. */
export function mergeInto(target: PyDict, over: PyDict, mergeLists = false): PyDict {
  for (const [key, value] of over) {
    const old = target.get(key);
    if (old instanceof PyDict && value instanceof PyDict) mergeInto(old, value, mergeLists);
    else if (mergeLists && Array.isArray(old) && Array.isArray(value)) target.set(key, joinLists(old, value));
    else replace(target, over, key);
  }
  return target;
}

/** Each key of `over` replaces that of `base` as a whole. */
function overwrite(base: PyDict, over: PyDict): PyDict {
  const merged = deepCopy(base);
  for (const key of over.keys()) replace(merged, over, key);
  return merged;
}

/** A key of both gets the list of both values. A key that only `over` has is dropped, as in Salt. */
function pairUp(base: PyDict, over: PyDict): PyDict {
  const merged = base.copy();
  for (const [key, value] of base) {
    if (!over.has(key)) continue;
    const pair = [value, over.get(key) ?? null];
    itemOrigins.set(pair, [base.originOf(key), over.originOf(key)]);
    merged.set(key, pair);
  }
  return merged;
}

/** Salt's `dictupdate.merge`, as a new dict. Origins carry over, and record what each value replaced. */
export function merge(base: PyDict, over: PyDict, { strategy, mergeLists }: MergeOptions = {}): PyDict {
  if (strategy === 'list') return pairUp(base, over);
  // Only the yamlex renderer can mark a value for aggregation, so nothing below the top level is aggregated.
  if (strategy === 'overwrite' || strategy === 'aggregate') return overwrite(base, over);
  return mergeInto(deepCopy(base), over, strategy !== 'none' && mergeLists);
}
