import { str } from '../../../base/python/repr.ts';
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
  run: ({ key, default: fallback, delimiter }, { grains }) => orElse(lookUpPath(grains, key, delimiter), fallback),
});

export const items = defineFunction({
  effect: 'reads',
  summary: 'All grains.',
  args: { sanitize },
  run: (_args, { grains }) => grains,
});

export const item = defineFunction({
  effect: 'reads',
  summary: 'Several grains, each under its path.',
  args: { default: defaultArg, delimiter: delimiterArg, sanitize },
  positional: 0,
  rest: 'The keys or paths.',
  run: ({ default: fallback, delimiter }, { grains }, { rest }) => pickPaths(grains, rest, fallback, delimiter),
});

export const ls = defineFunction({
  effect: 'reads',
  summary: 'The names of all grains, sorted.',
  args: {},
  run: (_args, { grains }) => grains.keys().map(str).sort(),
});

export const hasValue = defineFunction({
  effect: 'reads',
  summary: 'Whether a grain exists.',
  args: { key: keyArg },
  run: ({ key }, { grains }) => lookUpPath(grains, key) !== undefined,
});

export const equals = defineFunction({
  effect: 'reads',
  summary: 'Whether a grain, as text, is the given value.',
  args: { key: keyArg, value: arg.value('The value to compare it with.').required() },
  run: ({ key, value }, { grains }) => str(orElse(lookUpPath(grains, key), '')) === str(value),
});

export const filterByGrain = defineFunction({
  effect: 'reads',
  summary: 'Pick one of several choices by a grain.',
  args: {
    lookup_dict: choicesArg,
    grain: arg.string('The grain, or a path into one.').default('os_family'),
    ...filterArgs,
  },
  run: ({ lookup_dict, grain, ...options }, { grains }) => filterBy(lookup_dict, lookUpPath(grains, grain), options),
});
