import { PyDict } from '../../../base/python/dict.ts';
import { digest } from '../../../base/python/hashlib.ts';
import { lengthOf, toList } from '../../../base/python/iterate.ts';
import { seededBelow } from '../../../base/python/random.ts';
import { str } from '../../../base/python/repr.ts';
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
} from '../../../base/python/signature.ts';
import type { Value } from '../../../base/python/value.ts';
import { bytesOf } from './conversions.ts';
import type { WaitingFilter } from './index.ts';

const randomBelow = (limit: number): number => Math.floor(Math.random() * limit);

/** Python's `random.sample`. It draws in one of two ways, by size, and a seed must give the same items here. */
function sample(value: Value, size: number, below = randomBelow): Value[] {
  if (value instanceof PyDict) throw wrongType(value, 'a list');
  const pool = toList(value);
  if (size < 0 || size > pool.length) throw new ArgumentError(`cannot take ${size} of ${pool.length} items`);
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

/** Salt seeds with the SHA-512 of the seed, as text, to which Python adds the SHA-512 of that. */
async function seededSample(value: Value, size: number, seed?: Value): Promise<Value[]> {
  if (seed === undefined) return sample(value, size);
  const hex = Buffer.from((await digest('sha512', bytesOf(str(seed)))).toString('hex'));
  return sample(value, size, seededBelow(Buffer.concat([hex, await digest('sha512', hex)])));
}

export const RANDOM_FILTERS: Table<WaitingFilter> = {
  gen_mac: plain((prefix) =>
    [text(prefix), ...[0, 1, 2].map(() => randomBelow(256).toString(16).toUpperCase().padStart(2, '0'))].join(':'),
  ),
  random: plain((value, site) =>
    lengthOf(value) > 0 ? sample(value, 1)[0]! : site.missing('there is no random item, as the sequence is empty'),
  ),
  random_sample: takes({ size: integer, seed: optional(anything) }, (value, { size, seed }) =>
    seededSample(value, size, seed),
  ),
  random_shuffle: takes({ seed: optional(anything) }, (value, { seed }) => seededSample(value, lengthOf(value), seed)),
};
