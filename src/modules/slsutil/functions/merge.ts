import { merge as mergeDicts, mergeInto } from '../../../base/merge.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';

const mergeLists = arg.flag('Add the new items to a list instead of replacing it.');

const strategyArgs = {
  strategy: arg.string('smart, recurse, overwrite, aggregate, list or none.').default('smart'),
  renderer: arg.string('With yamlex here, smart means aggregate.').default('yaml'),
  merge_lists: mergeLists,
};

function mergeAs(base: PyDict, over: PyDict, how: { strategy: string; renderer: string; merge_lists: boolean }) {
  const strategy = how.strategy === 'smart' && /yamlex$|^yamlex_/.test(how.renderer) ? 'aggregate' : how.strategy;
  return mergeDicts(base, over, { strategy, mergeLists: how.merge_lists });
}

export const merge = defineFunction({
  effect: 'reads',
  summary: 'Merge two dicts into a new one.',
  args: {
    obj_a: arg.dict('The base.').required(),
    obj_b: arg.dict('What is laid over it.').required(),
    ...strategyArgs,
  },
  run: ({ obj_a, obj_b, ...how }) => mergeAs(obj_a, obj_b, how),
});

export const merge_all = defineFunction({
  effect: 'reads',
  summary: 'Merge a list of dicts into a new one. A later dict wins.',
  args: {
    lst: arg
      .custom('a list of mappings', 'The dicts.', (value) =>
        Array.isArray(value) && value.every((item) => item instanceof PyDict) ? value : undefined,
      )
      .required(),
    ...strategyArgs,
  },
  run: ({ lst, ...how }) => lst.reduce((merged, next) => mergeAs(merged, next, how), new PyDict()),
});

export const update = defineFunction({
  effect: 'reads',
  summary: 'Merge one dict into another, and return that one.',
  args: {
    dest: arg.dict('The dict to change.').required(),
    upd: arg.dict('What is laid over it.').required(),
    recursive_update: arg.flag('Merge nested dicts too, instead of replacing them.', true),
    merge_lists: mergeLists,
  },
  run({ dest, upd, recursive_update, merge_lists }) {
    if (recursive_update) return mergeInto(dest, upd, merge_lists);
    for (const [key, value] of upd) dest.set(key, value, upd.originOf(key));
    return dest;
  },
});
