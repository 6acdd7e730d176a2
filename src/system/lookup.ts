import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { mergeInto } from '../base/merge.ts';
import { truthy } from '../base/python/compare.ts';
import { deepCopy } from '../base/python/data.ts';
import { PyDict } from '../base/python/dict.ts';
import { fnmatch } from '../base/python/fnmatch.ts';
import { str, typeName } from '../base/python/repr.ts';
import type { Value } from '../base/python/value.ts';
import { arg, type ArgValues } from '../engine/context/arg.ts';
import { traverse } from '../language/traverse.ts';

/** The arguments that `pillar.*`, `grains.*` and `config.*` share. */
export const keyArg = arg.value('A key, or a path of keys such as `mail:servers:0`.').required();
export const defaultArg = arg.value('What to give where the key is missing; an empty string unless set.');
export const delimiterArg = arg.string('What separates the keys of a path.').default(':');

/** None is a value like any other, so `??` will not do. */
export const orElse = (found: Value | undefined, fallback: Value | undefined): Value =>
  found !== undefined ? found : fallback !== undefined ? fallback : '';

export function lookUpPath(data: PyDict, key: Value, delimiter = ':'): Value | undefined {
  return traverse(data, Array.isArray(key) ? key.map(str).join(delimiter) : str(key), delimiter);
}

export function pickPaths(data: PyDict, keys: readonly Value[], fallback?: Value, delimiter?: string): PyDict {
  return new PyDict(keys.map((key) => [key, orElse(lookUpPath(data, key, delimiter), fallback)]));
}

export const choicesArg = arg.dict('The choices, each under a value or a glob of values.').required();
export const filterArgs = {
  merge: arg.value('A mapping to lay over the choice.'),
  default: arg.value('The key of the choice to take where none matches.').default('default'),
  base: arg.value('The key of a choice to lay under the one that matched.'),
};

function layOver(under: Value, over: Value): Value {
  if (under instanceof PyDict && over instanceof PyDict) return mergeInto(under, over);
  throw new QctlError(`filter_by can only merge mappings, not a ${typeName(under)} and a ${typeName(over)}`);
}

/** Picks the choice whose key matches a value, or the first item of a list that any key matches. */
export function filterBy(choices: PyDict, value: Value | undefined, options: ArgValues<typeof filterArgs>): Value {
  const { merge = null, base = null } = options;
  const candidates = value === undefined ? [] : Array.isArray(value) ? value : [value];
  const matches = candidates.map((each) => [...choices].find(([key]) => fnmatch(str(each), str(key)))?.[1] ?? null);
  let chosen = matches.find((match) => match !== null) ?? choices.get(options.default) ?? null;
  const common = truthy(base) ? choices.get(base) : undefined;
  if (common !== undefined && chosen === null) chosen = common;
  else if (common instanceof PyDict) chosen = layOver(deepCopy(common), chosen);
  if (!truthy(merge)) return chosen;
  return layOver(chosen ?? new PyDict(), deepCopy(merge));
}
