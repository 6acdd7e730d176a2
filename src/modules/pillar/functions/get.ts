import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../../base/diagnostics/near-name.ts';
import { mergeInto } from '../../../base/merge.ts';
import { equals } from '../../../base/python/compare.ts';
import { deepCopy } from '../../../base/python/data.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { str, typeName } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import {
  choicesArg,
  defaultArg,
  delimiterArg,
  filterArgs,
  filterBy,
  keyArg,
  lookUpPath,
  orElse,
  pickPaths,
} from '../../../system/lookup.ts';
import { environmentArgs, pillarIn } from './current.ts';

function notFound(pillar: PyDict, key: Value): QctlError {
  return new QctlError(`Pillar key not found: ${str(key)}`, { hint: didYouMean(str(key), pillar.keys().map(str)) });
}

/** Nothing unless both are mappings or both are lists. */
function overDefault(fallback: Value | undefined, found: Value | undefined, mergeLists: boolean): Value | undefined {
  if (fallback instanceof PyDict && found instanceof PyDict) return mergeInto(deepCopy(fallback), found, mergeLists);
  if (!Array.isArray(fallback) || !Array.isArray(found)) return undefined;
  return [...deepCopy(fallback), ...found.filter((item) => !fallback.some((other) => equals(item, other)))];
}

export const get = defineFunction({
  effect: 'reads',
  pillar: 'shown',
  summary: 'One value of the pillar.',
  args: {
    key: keyArg,
    default: defaultArg,
    merge: arg.flag('Lay the value over the default, where both are mappings or both are lists.'),
    merge_nested_lists: arg.boolean(
      'With `merge`, join lists inside the mappings. Follows `pillar_merge_lists` unless set.',
    ),
    delimiter: delimiterArg,
    ...environmentArgs,
  },
  async run({ key, default: fallback, merge, merge_nested_lists, delimiter, ...wanted }, context) {
    const pillar = await pillarIn(context, wanted);
    const found = lookUpPath(pillar, key, delimiter);
    const { settings } = context;
    if (found === undefined && fallback === undefined && settings.flag('pillar_raise_on_missing'))
      throw notFound(pillar, key);
    if (!merge) return orElse(found, fallback);
    return (
      overDefault(fallback, found, merge_nested_lists ?? settings.flag('pillar_merge_lists')) ??
      orElse(found, deepCopy(orElse(fallback, '')))
    );
  },
});

export const item = defineFunction({
  effect: 'reads',
  pillar: 'shown',
  summary: 'Several values of the pillar, each under its path.',
  args: { default: defaultArg, delimiter: delimiterArg, ...environmentArgs },
  positional: 0,
  rest: 'The keys or paths.',
  run: async ({ default: fallback, delimiter, ...wanted }, context, { rest }) =>
    pickPaths(await pillarIn(context, wanted), rest, fallback, delimiter),
});

export const keys = defineFunction({
  effect: 'reads',
  pillar: 'shown',
  summary: 'The keys of one mapping in the pillar.',
  args: { key: keyArg, delimiter: delimiterArg },
  run({ key, delimiter }, { pillar }) {
    const found = lookUpPath(pillar, key, delimiter);
    if (found === undefined) throw notFound(pillar, key);
    if (found instanceof PyDict) return found.keys();
    throw new QctlError(`the pillar's '${str(key)}' is a ${typeName(found)}, which has no keys`);
  },
});

export const raw = defineFunction({
  effect: 'reads',
  pillar: 'shown',
  summary: 'The pillar as this run has it, or one of its top-level keys.',
  args: { key: arg.string('A top-level key; a missing one gives an empty mapping.') },
  run: ({ key }, { pillar }) => (key ? orElse(pillar.get(key), new PyDict()) : pillar.copy()),
});

export const filterByPillar = defineFunction({
  effect: 'reads',
  pillar: 'shown',
  summary: 'Pick one of several choices by a value of the pillar.',
  args: { lookup_dict: choicesArg, pillar: keyArg, ...filterArgs },
  run: ({ lookup_dict, pillar: key, ...options }, { pillar }) =>
    filterBy(lookup_dict, lookUpPath(pillar, key), options),
});
