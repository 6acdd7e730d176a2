import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';

/** A mapping, or the list of one-key mappings that a state may take for one. */
export function pairsOf(value: Value): [string, Value][] | undefined {
  const maps = Array.isArray(value) ? value : [value];
  if (!maps.every((map) => map instanceof PyDict)) return undefined;
  return maps.flatMap((map) => [...map].map(([key, item]): [string, Value] => [str(key), item]));
}

/** The mappings among these items as one, with the origin of each key. */
export function keywordsOf(items: readonly Value[]): PyDict {
  const keywords = new PyDict();
  for (const item of items) {
    if (item instanceof PyDict) for (const [key, value] of item) keywords.set(key, value, item.originOf(key));
  }
  return keywords;
}
