import { numeric } from '../../base/python/compare.ts';
import type { PyDict } from '../../base/python/dict.ts';
import { compareText } from '../../base/python/text.ts';
import { PyFloat } from '../../base/python/value.ts';
import type { Chunk } from './chunks.ts';

/** Salt's numbers: how far `last` lies beyond all else, and how finely `names` divide one step. */
const LAST = 1_000_000;
const NAME_STEPS = 10_000;

/** The order of a state that has none: some way past the highest that was given. */
function defaultOrder(chunks: readonly Chunk[]): number {
  return chunks.reduce((cap, { low }) => {
    const order = low.get('order');
    return typeof order === 'number' && order >= cap ? order + 100 : cap;
  }, 1);
}

/** Turns the chunk's `order` into a number. A negative one counts back from `last`. */
function settleOrder(low: PyDict, cap: number): number {
  const given = low.get('order');
  const position = low.get('name_order');
  if (given === undefined) {
    low.set('order', cap);
    return cap;
  }
  const base = given === 'last' ? cap + LAST : given === 'first' ? 0 : Number(numeric(given) ?? cap);
  const placed = typeof position === 'number' ? base + position / NAME_STEPS : base;
  const order = placed < 0 ? cap + LAST + placed : placed;
  low.delete('name_order');
  low.set('order', position !== undefined || given instanceof PyFloat ? new PyFloat(order) : order);
  return order;
}

/** By `order`, and among equals by module, name and function. */
export function inOrder(chunks: readonly Chunk[]): Chunk[] {
  const cap = defaultOrder(chunks);
  const label = ({ state, name, fun }: Chunk): string => state + name + fun;
  return chunks
    .map((chunk) => ({ chunk, order: settleOrder(chunk.low, cap) }))
    .sort((a, b) => a.order - b.order || compareText(label(a.chunk), label(b.chunk)))
    .map(({ chunk }) => chunk);
}
