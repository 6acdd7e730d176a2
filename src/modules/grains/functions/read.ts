import { str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { loadGrains, loadGrainsNamed } from '../../../engine/context/late-grains.ts';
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

const sanitize = arg.unsupported('Ask for the grains that you want with grains.item.');

export const get = defineFunction({
  effect: 'reads',
  summary: 'One grain.',
  args: {
    key: keyArg,
    default: defaultArg,
    delimiter: delimiterArg,
    ordered: arg.flag('Has no effect: mappings always keep their order.', true),
  },
  run: async ({ key, default: fallback, delimiter }, context) =>
    orElse(lookUpPath(await loadGrainsNamed(context, key), key, delimiter), fallback),
});

export const items = defineFunction({
  effect: 'reads',
  summary: 'All grains.',
  args: { sanitize },
  run: (_args, context) => loadGrains(context),
});

export const item = defineFunction({
  effect: 'reads',
  summary: 'Several grains, each under its path.',
  args: { default: defaultArg, delimiter: delimiterArg, sanitize },
  positional: 0,
  rest: 'The keys or paths.',
  run: async ({ default: fallback, delimiter }, context, { rest }) =>
    pickPaths(await loadGrainsNamed(context, ...rest), rest, fallback, delimiter),
});

export const ls = defineFunction({
  effect: 'reads',
  summary: 'The names of all grains, sorted.',
  args: {},
  run: async (_args, context) => (await loadGrains(context)).keys().map(str).sort(),
});

export const hasValue = defineFunction({
  effect: 'reads',
  summary: 'Whether a grain exists.',
  args: { key: keyArg },
  run: async ({ key }, context) => lookUpPath(await loadGrainsNamed(context, key), key) !== undefined,
});

export const equals = defineFunction({
  effect: 'reads',
  summary: 'Whether a grain, as text, is the given value.',
  args: { key: keyArg, value: arg.value('The value to compare it with.').required() },
  run: async ({ key, value }, context) =>
    str(orElse(lookUpPath(await loadGrainsNamed(context, key), key), '')) === str(value),
});

export const filterByGrain = defineFunction({
  effect: 'reads',
  summary: 'Pick one of several choices by a grain.',
  args: {
    lookup_dict: choicesArg,
    grain: arg.string('The grain, or a path into one.').default('os_family'),
    ...filterArgs,
  },
  run: async ({ lookup_dict, grain, ...options }, context) =>
    filterBy(lookup_dict, lookUpPath(await loadGrainsNamed(context, grain), grain), options),
});
