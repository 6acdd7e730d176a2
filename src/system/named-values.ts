import { PyDict } from '../base/python/dict.ts';
import { str } from '../base/python/repr.ts';
import type { Value } from '../base/python/value.ts';
import { arg, type Arg } from '../engine/context/arg.ts';

/** Reads a mapping, or a list of names and small mappings. A bare name has the value None. */
export function namedValues(value: Value): [string, Value][] | undefined {
  const items = value instanceof PyDict ? [value] : Array.isArray(value) ? value : undefined;
  if (!items || items.some((item) => item === null || Array.isArray(item))) return undefined;
  return items.flatMap((item): [string, Value][] =>
    item instanceof PyDict ? [...item].map(([name, inner]) => [str(name), inner]) : [[str(item), null]],
  );
}

export function variablesArg(doc: string): Arg<Record<string, string> | undefined> {
  return arg.custom('a mapping, or a list of `NAME: value` pairs', doc, (value) => {
    const pairs = namedValues(value);
    return pairs && Object.fromEntries(pairs.map(([name, item]) => [name, str(item ?? '')]));
  });
}
