import { QctlError } from '../diagnostics/diagnostic.ts';
import { PyDict } from './dict.ts';
import { sequenceItems } from './iterate.ts';
import { PyRange } from './range.ts';
import { typeName } from './repr.ts';
import { codePoints } from './text.ts';
import { PyObject, PyTuple, requireDefined, type Value } from './value.ts';

/** Python's `holder[key]`; nothing where that would raise. */
export function itemOf(holder: Value, key: Value): Value | undefined {
  if (holder instanceof PyDict) return Array.isArray(key) || key instanceof PyDict ? undefined : holder.get(key);
  if (holder instanceof PyObject) return holder.item?.(key);
  if (typeof key !== 'number' && typeof key !== 'boolean') return undefined;
  if (typeof holder === 'string') return codePoints(holder).at(Number(key));
  return (holder instanceof Uint8Array ? holder : sequenceItems(holder))?.at(Number(key));
}

/** The indexes that `[start:stop:step]` picks out of `length` items. */
function sliceIndexes(length: number, start?: number, stop?: number, step = 1): PyRange {
  const [lowest, highest] = step > 0 ? [0, length] : [-1, length - 1];
  const clamp = (index: number): number => Math.max(lowest, Math.min(highest, index < 0 ? index + length : index));
  return new PyRange(clamp(start ?? -step * Infinity), clamp(stop ?? step * Infinity), step);
}

/** Python's `holder[start:stop:step]`. */
export function sliceOf(holder: Value, start?: number, stop?: number, step?: number): Value {
  function pick<T>(items: ArrayLike<T>): T[] {
    return sliceIndexes(items.length, start, stop, step)
      .iterate()
      .map((index) => items[index]!);
  }
  if (typeof holder === 'string') {
    const characters = codePoints(holder);
    return characters === holder && step === undefined ? holder.slice(start, stop) : pick(characters).join('');
  }
  if (Array.isArray(holder)) return pick(holder);
  if (holder instanceof PyTuple) return new PyTuple(pick(holder.items));
  if (holder instanceof Uint8Array) return Uint8Array.from(pick(holder));
  if (holder instanceof PyRange) {
    const picked = sliceIndexes(holder.length(), start, stop, step);
    const at = (index: number): number => holder.start + index * holder.step;
    return new PyRange(at(picked.start), at(picked.stop), picked.step * holder.step);
  }
  requireDefined(holder);
  const hint = holder instanceof PyObject && holder.iterate ? "Put '| list' first." : undefined;
  throw new QctlError(`'${typeName(holder)}' object cannot be sliced`, { hint });
}
