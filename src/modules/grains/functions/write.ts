import { equals } from '../../../base/python/compare.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { GrainPath, missingFrom, storeGrains } from '../../../system/grains-file.ts';
import { delimiterArg as delimiter } from '../../../system/lookup.ts';

const key = arg.string('The name of the grain.').required();
const val = arg.value('The value.').required();
const destructive = arg.flag('Remove a grain whose value is None, instead of storing None.');
const force = arg.flag('Has no effect: a list or a mapping is removed too.');
const refresh_pillar = arg.flag('Has no effect: every run renders the pillar anew.', true);

export const setval = defineFunction({
  effect: 'changes',
  summary: "Set a grain in the target's grains file.",
  args: { key, val, destructive, refresh_pillar },
  run: ({ key, val, destructive }, context) => storeGrains(context, new PyDict([[key, val]]), destructive),
});

export const setvals = defineFunction({
  effect: 'changes',
  summary: "Set several grains in the target's grains file.",
  args: { grains: arg.dict('The grains and their values.').required(), destructive, refresh_pillar },
  run: ({ grains, destructive }, context) => storeGrains(context, grains, destructive),
});

export const delkey = defineFunction({
  effect: 'changes',
  summary: "Remove a grain from the target's grains file.",
  args: { key, force },
  run: ({ key }, context) => storeGrains(context, new PyDict([[key, null]]), true),
});

export const delval = defineFunction({
  effect: 'changes',
  summary: "Set a grain to None in the target's grains file.",
  args: { key, destructive, force },
  run: ({ key, destructive }, context) => storeGrains(context, new PyDict([[key, null]]), destructive),
});

export const set = defineFunction({
  effect: 'changes',
  summary: "Set a grain, or a key inside one such as `apps:mail:port`, in the target's grains file.",
  args: {
    key,
    val: arg.value('The value.').default(''),
    force: arg.flag('Replace a list or a mapping, or replace a value with one.'),
    destructive,
    delimiter,
  },
  async run({ key, val, delimiter, ...options }, context) {
    const grain = new GrainPath(context, key, delimiter);
    if (grain.value !== undefined && equals(grain.value, val) && !(val === null && options.destructive))
      return { comment: 'Grain is already set', changes: {}, result: true };
    const refusal = options.force ? undefined : grain.whyNotReplaceable(val);
    if (refusal) return { comment: refusal, changes: {}, result: false };
    return { comment: '', changes: await grain.store(val, options), result: true };
  },
});

export const append = defineFunction({
  effect: 'changes',
  summary: "Add to a list in the target's grains file.",
  args: { key, val, convert: arg.flag('Turn a single value that is there into a list first.'), delimiter },
  run({ key, val, convert, delimiter }, context) {
    const grain = new GrainPath(context, key, delimiter);
    const items = grain.items(convert);
    const added = missingFrom(items, val);
    return added.length > 0 ? grain.store([...items, ...added]) : `The val ${str(val)} was already in the list ${key}`;
  },
});

export const remove = defineFunction({
  effect: 'changes',
  summary: "Remove an item from a list in the target's grains file.",
  args: { key, val, delimiter },
  run({ key, val, delimiter }, context) {
    const grain = new GrainPath(context, key, delimiter);
    const kept = grain.items().filter((item) => !equals(item, val));
    return kept.length < grain.items().length ? grain.store(kept) : `The val ${str(val)} was not in the list ${key}`;
  },
});
