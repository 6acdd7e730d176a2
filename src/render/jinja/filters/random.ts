import { PyDict } from '../../python/dict.ts';
import { lengthOf, toList } from '../../python/iterate.ts';
import { seededBelow } from '../../python/random.ts';
import {
  anything,
  ArgumentError,
  integer,
  optional,
  plain,
  takes,
  text,
  wrongType,
  type Table,
} from '../../python/signature.ts';
import type { Value } from '../../python/value.ts';
import type { Filter } from './index.ts';

const randomBelow = (limit: number): number => Math.floor(Math.random() * limit);

/** Python's `random.sample`. It draws in one of two ways, by size, and a seed must give the same items here. */
function sample(value: Value, size: number, seed: Value | undefined): Value[] {
  if (value instanceof PyDict) throw wrongType(value, 'a list');
  const pool = toList(value);
  if (size < 0 || size > pool.length) throw new ArgumentError(`cannot take ${size} of ${pool.length} items`);
  const below = seed === undefined ? randomBelow : seededBelow(seed);
  if (pool.length > 21 + (size > 5 ? 4 ** Math.ceil(Math.log(size * 3) / Math.log(4)) : 0)) {
    const chosen = new Set<number>();
    while (chosen.size < size) chosen.add(below(pool.length));
    return Array.from(chosen, (index) => pool[index]!);
  }
  return Array.from({ length: size }, () => {
    const index = below(pool.length);
    const item = pool[index]!;
    pool[index] = pool.at(-1)!;
    pool.pop();
    return item;
  });
}

export const RANDOM_FILTERS: Table<Filter> = {
  gen_mac: plain((prefix) =>
    [text(prefix), ...[0, 1, 2].map(() => randomBelow(256).toString(16).toUpperCase().padStart(2, '0'))].join(':'),
  ),
  random: plain((value, site) =>
    lengthOf(value) > 0
      ? sample(value, 1, undefined)[0]!
      : site.missing('there is no random item, as the sequence is empty'),
  ),
  random_sample: takes({ size: integer, seed: optional(anything) }, (value, { size, seed }) =>
    sample(value, size, seed),
  ),
  random_shuffle: takes({ seed: optional(anything) }, (value, { seed }) => sample(value, lengthOf(value), seed)),
};
