import { bitLength } from './numbers.ts';
import { str } from './repr.ts';
import type { Value } from './value.ts';

const SIZE = 624;

/** The state of the Mersenne Twister, seeded with an array of 32-bit words. */
function seededState(key: readonly number[]): Uint32Array {
  const state = new Uint32Array(SIZE);
  const spread = (i: number, factor: number): number => Math.imul(state[i - 1]! ^ (state[i - 1]! >>> 30), factor);
  state[0] = 19650218;
  for (let i = 1; i < SIZE; i++) state[i] = spread(i, 1812433253) + i;
  const rounds = Math.max(SIZE, key.length);
  for (let turn = 0, i = 1; turn < rounds + SIZE - 1; turn++) {
    const word = turn % key.length;
    state[i] =
      turn < rounds ? (state[i]! ^ spread(i, 1664525)) + key[word]! + word : (state[i]! ^ spread(i, 1566083941)) - i;
    if (++i === SIZE) [state[0], i] = [state[SIZE - 1]!, 1];
  }
  state[0] = 0x80000000;
  return state;
}

/**
 * Draws numbers below a limit. For an int seed they are those of Python's `random.Random(seed)`. Any other seed, which
 * in Salt gives other numbers in each run, gives the same ones every time.
 */
export function seededBelow(seed: Value): (limit: number) => number {
  const size = typeof seed === 'number' ? Math.abs(seed) : undefined;
  const high = size !== undefined && size >= 2 ** 32 ? [Math.floor(size / 2 ** 32)] : [];
  const state = seededState(size === undefined ? [0, ...Buffer.from(str(seed))] : [size >>> 0, ...high]);
  let at = 0;

  function nextWord(): number {
    const joined = (state[at]! & 0x80000000) | (state[(at + 1) % SIZE]! & 0x7fffffff);
    let word = (state[at] = state[(at + 397) % SIZE]! ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0));
    at = (at + 1) % SIZE;
    word ^= word >>> 11;
    word ^= (word << 7) & 0x9d2c5680;
    word ^= (word << 15) & 0xefc60000;
    return word ^ (word >>> 18);
  }

  return (limit) => {
    for (;;) {
      const drawn = nextWord() >>> (32 - bitLength(limit));
      if (drawn < limit) return drawn;
    }
  };
}
