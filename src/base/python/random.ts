import { bitLength } from './numbers.ts';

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

/** Draws the same numbers below a limit as Python's `random.Random(int.from_bytes(seed))`. */
export function seededBelow(seed: Buffer): (limit: number) => number {
  const words = seed.length / 4;
  const state = seededState(Array.from({ length: words }, (_, i) => seed.readUInt32BE(4 * (words - 1 - i))));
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
