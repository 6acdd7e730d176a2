import { deepCopy } from './python/data.ts';
import { hashKey, PyDict } from './python/dict.ts';
import { itemOrigins, type Origin } from './python/origin.ts';
import { repr } from './python/repr.ts';
import { PyObject, PyTuple, type Value } from './python/value.ts';

export const MERGE_STRATEGIES = ['smart', 'recurse', 'overwrite', 'aggregate', 'list', 'none'] as const;

export interface MergeOptions {
  /** `smart` unless set; also `recurse`, `overwrite`, `aggregate`, `list` and `none`. */
  readonly strategy?: string;
  readonly mergeLists?: boolean;
}

/** Stands for data that no file set, such as the command line's `pillar=`. */
export const NO_FILE: Origin = { file: '(not from a file)' };

const isDict = (value: Value): value is PyDict => value instanceof PyDict;

interface Written {
  readonly value: Value;
  readonly origin: Origin | undefined;
}

/** The origin of the last of a key's values, with a note of those that it replaced. */
function originOfLast(values: readonly Written[]): Origin | undefined {
  const last = values.at(-1)!.origin;
  if (values.length === 1 || values.every(({ origin }) => !origin)) return last;
  const earlier = values.slice(0, -1).flatMap(({ value, origin }) => {
    const { replaced = [], ...place } = origin ?? NO_FILE;
    return [...replaced, { value, origin: origin && place }];
  });
  return { ...(last ?? NO_FILE), replaced: [...earlier, ...(last?.replaced ?? [])] };
}

/** A text that equal values share. */
function fingerprint(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(fingerprint).join()}]`;
  if (value instanceof PyTuple) return `(${value.items.map(fingerprint).join()})`;
  if (value instanceof PyDict) return `{${Array.from(value, fingerprint).sort().join()}}`;
  return JSON.stringify(value instanceof PyObject ? `\0o${repr(value)}` : hashKey(value));
}

/** A deep copy of the first list, then the items of each other that are new. What is shared shows as anchors in YAML. */
function joinLists([first = [], ...others]: readonly Value[][]): Value[] {
  const joined: Value[] = [];
  const origins: (Origin | undefined)[] = [];
  const seen = new Set<string>();
  for (const list of [deepCopy(first), ...others]) {
    const prints = list.map(fingerprint);
    prints.forEach((print, index) => {
      if (seen.has(print)) return;
      joined.push(list[index]!);
      origins.push(itemOrigins.get(list)?.[index]);
    });
    prints.forEach((print) => seen.add(print));
  }
  itemOrigins.set(joined, origins);
  return joined;
}

/** Salt's `dictupdate.update`: merges `over` into `target` itself, at every depth. */
export function mergeInto(target: PyDict, over: PyDict, mergeLists = false): PyDict {
  over.forEach((value, key, origin) => {
    const old = target.get(key);
    if (old instanceof PyDict && value instanceof PyDict) mergeInto(old, value, mergeLists);
    else if (mergeLists && Array.isArray(old) && Array.isArray(value)) target.set(key, joinLists([old, value]));
    else if (old === undefined) target.set(key, value, origin);
    else
      target.set(
        key,
        value,
        originOfLast([
          { value: old, origin: target.originOf(key) },
          { value, origin },
        ]),
      );
  });
  return target;
}

/**
 * Merges all the dicts at once, key by key: two at a time would copy what is merged so far for each. Of a key's values,
 * those in a row that `join` make one value, and any other replaces what came before it.
 */
function combine(dicts: readonly PyDict[], joins: (a: Value, b: Value) => boolean): PyDict {
  const keys = new Map<string, { key: Value; rows: { values: Value[]; origin: Origin | undefined }[] }>();
  for (const dict of dicts) {
    dict.forEach((value, key, origin) => {
      const rows = keys.get(hashKey(key))?.rows;
      if (!rows) keys.set(hashKey(key), { key, rows: [{ values: [value], origin }] });
      else if (joins(rows.at(-1)!.values[0]!, value)) rows.at(-1)!.values.push(value);
      else rows.push({ values: [value], origin });
    });
  }
  const joined = (values: Value[]): Value =>
    values.length === 1 ? values[0]! : values.every(isDict) ? combine(values, joins) : joinLists(values as Value[][]);
  const merged = new PyDict();
  merged.ordered = dicts[0]!.ordered;
  for (const { key, rows } of keys.values()) {
    const written = rows.map(({ values, origin }) => ({ value: joined(values), origin }));
    merged.set(key, written.at(-1)!.value, originOfLast(written));
  }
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

/** Salt's `dictupdate.merge` of each dict in turn, as a new dict. Origins record what each value replaced. */
export function mergeAll([base = new PyDict(), ...overs]: readonly PyDict[], options: MergeOptions = {}): PyDict {
  const { strategy } = options;
  if (strategy === 'list') return overs.reduce(pairUp, base.copy());
  // Only the yamlex renderer can mark a value for aggregation, so nothing below the top level is aggregated.
  if (strategy === 'overwrite' || strategy === 'aggregate') return combine([deepCopy(base), ...overs], () => false);
  const lists = strategy !== 'none' && options.mergeLists === true;
  return combine(
    [deepCopy(base), ...overs],
    (a, b) => (isDict(a) && isDict(b)) || (lists && Array.isArray(a) && Array.isArray(b)),
  );
}

export const merge = (base: PyDict, over: PyDict, options?: MergeOptions): PyDict => mergeAll([base, over], options);
