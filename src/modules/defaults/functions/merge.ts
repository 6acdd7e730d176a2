import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { mergeInto } from '../../../base/merge.ts';
import { deepCopy } from '../../../base/python/data.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { typeName } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';

const MERGE_LISTS = 'Add the new items to a list instead of replacing it.';

const placeArgs = {
  in_place: arg.flag('Change dest itself, instead of a copy.', true),
  convert_none: arg.flag('Take None as an empty dict.', true),
};

function dictOf(value: Value | undefined, convertNone: boolean): PyDict {
  if (value instanceof PyDict) return value;
  if ((value ?? null) === null && convertNone) return new PyDict();
  throw new QctlError(`only dicts can be merged, not a ${typeName(value ?? null)}`);
}

function targetOf(args: { dest: PyDict | undefined; in_place: boolean; convert_none: boolean }): PyDict {
  if (!args.in_place) return deepCopy(dictOf(args.dest, args.convert_none));
  if (!args.dest) throw new QctlError('cannot merge into None in place', { hint: 'Pass in_place=False.' });
  return args.dest;
}

export const merge = defineFunction({
  effect: 'reads',
  summary: 'Merge one dict into another, at every depth.',
  args: {
    dest: arg.dict('The base.'),
    src: arg.dict('What is laid over it.'),
    merge_lists: arg.flag(MERGE_LISTS),
    ...placeArgs,
  },
  run: (args) => mergeInto(targetOf(args), dictOf(args.src, args.convert_none), args.merge_lists),
});

export const update = defineFunction({
  effect: 'reads',
  summary: 'Lay each value of a dict over the same defaults.',
  args: {
    dest: arg.dict('A dict of dicts, such as one for each qube.'),
    defaults: arg.dict('What each of them starts from.'),
    merge_lists: arg.flag(MERGE_LISTS, true),
    ...placeArgs,
  },
  run(args) {
    const [nodes, defaults] = [targetOf(args), dictOf(args.defaults, args.convert_none)];
    for (const [name, own] of nodes) {
      nodes.set(name, mergeInto(deepCopy(defaults), dictOf(own, args.convert_none), args.merge_lists));
    }
    return nodes;
  },
});

export const deepcopy = defineFunction({
  effect: 'reads',
  summary: 'Copy a value, with all the lists and dicts within it.',
  args: { source: arg.value('The value.').required() },
  run: ({ source }) => deepCopy(source),
});
