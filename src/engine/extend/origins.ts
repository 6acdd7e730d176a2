import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins } from '../../base/python/origin.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Source } from '../../base/source.ts';

const PROPERTY = /(?:'([^'\n]*)'|"([^"\n]*)"|(?<![\w$])([\w$]+))\s*:/g;

/**
 * JavaScript data does not know where it was written. A key gets the place where the file spells it out: the first
 * after its parent's, or else the only one. A computed key gets its parent's place.
 */
export function markOrigins(data: Value, source: Source): void {
  const spelled = new Map<string, number[]>();
  for (const { 1: single, 2: double, 3: bare, index } of source.text.matchAll(PROPERTY)) {
    const key = single ?? double ?? bare!;
    const offsets = spelled.get(key);
    if (offsets) offsets.push(index);
    else spelled.set(key, [index]);
  }
  const wholeFile = { file: source.locate(0).file };
  const originAt = (offset: number | undefined) => (offset === undefined ? wholeFile : source.locate(offset));

  function mark(value: Value, parent: number | undefined): void {
    if (Array.isArray(value)) {
      itemOrigins.set(
        value,
        value.map(() => originAt(parent)),
      );
      for (const item of value) mark(item, parent);
    } else if (value instanceof PyDict) {
      for (const [key, item] of value) {
        const offsets = spelled.get(str(key)) ?? [];
        const after = parent === undefined ? undefined : offsets.find((offset) => offset > parent);
        const own = after ?? (offsets.length === 1 ? offsets[0] : parent);
        value.set(key, item, originAt(own));
        mark(item, own);
      }
    }
  }
  mark(data, undefined);
}
