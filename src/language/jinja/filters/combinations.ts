import { truthy } from '../../../base/python/compare.ts';
import { PyIterator, toList } from '../../../base/python/iterate.ts';
import { checkItemCount } from '../../../base/python/limits.ts';
import {
  anything,
  flag,
  integer,
  optional,
  takes,
  withDefault,
  ArgumentError,
  type Parameter,
  type Table,
} from '../../../base/python/signature.ts';
import { PyTuple, type Value } from '../../../base/python/value.ts';
import type { Filter } from './index.ts';

/** Every way to take one item from each pool in turn, where `allowed` accepts the index after those before it. */
function* choices(
  pools: readonly (readonly Value[])[],
  allowed: (index: number, taken: readonly number[]) => boolean,
  taken: readonly number[] = [],
): Iterable<PyTuple> {
  const pool = pools[taken.length];
  if (!pool) yield new PyTuple(taken.map((index, i) => pools[i]![index]!));
  else for (const index of pool.keys()) if (allowed(index, taken)) yield* choices(pools, allowed, [...taken, index]);
}

function repeated<T>(items: readonly T[], times: number): T[] {
  if (times < 0) throw new ArgumentError('needs a count that is not negative');
  checkItemCount(items.length * times);
  return Array.from({ length: times }, () => items).flat();
}

/** `spare` is how many items the pool has beyond those to be taken. */
function choosing(
  r: Parameter<number | undefined>,
  allowed: (index: number, taken: readonly number[], spare: number) => boolean,
): Filter {
  return takes({ r }, (value, args) => {
    const pool = toList(value);
    const count = args.r ?? pool.length;
    return new PyIterator(
      choices(repeated([pool], count), (index, taken) => allowed(index, taken, pool.length - count)),
    );
  });
}

/** A filter over any number of sequences, with options by name only. */
function overAll<T>(
  name: string,
  option: Parameter<T>,
  combine: (lists: Value[][], option: T) => Iterable<Value>,
): Filter {
  return (value, others, keywords, site) => {
    const run: Filter = takes(
      { [name]: option },
      (_, args) => new PyIterator(combine([value, ...others].map(toList), args[name]!)),
    );
    return run(value, [], keywords, site);
  };
}

function zipped(lists: readonly Value[][], length: number, filler: Value = null): PyTuple[] {
  return Array.from({ length }, (_, i) => new PyTuple(lists.map((list) => (i < list.length ? list[i]! : filler))));
}

export const COMBINATION_FILTERS: Table<Filter> = {
  combinations: choosing(
    integer,
    (index, taken, spare) => index > (taken.at(-1) ?? -1) && index <= spare + taken.length,
  ),
  combinations_with_replacement: choosing(integer, (index, taken) => index >= (taken.at(-1) ?? 0)),
  compress: takes({ selectors: anything }, (value, { selectors }) => {
    const flags = toList(selectors);
    return new PyIterator(toList(value).filter((_, i) => truthy(flags[i])));
  }),
  permutations: choosing(optional(integer), (index, taken, spare) => spare >= 0 && !taken.includes(index)),
  product: overAll('repeat', withDefault(integer, 1), (lists, times) =>
    choices(repeated(lists, times), () => lists.every((list) => list.length > 0)),
  ),
  zip: overAll('strict', flag, (lists, strict) => {
    const lengths = lists.map((list) => list.length);
    if (strict && new Set(lengths).size > 1) throw new ArgumentError('got sequences of different lengths');
    return zipped(lists, Math.min(...lengths));
  }),
  zip_longest: overAll('fillvalue', withDefault(anything, null), (lists, filler) =>
    zipped(lists, Math.max(...lists.map((list) => list.length)), filler),
  ),
};
