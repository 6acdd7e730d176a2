import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { mergeInto } from '../../../base/merge.ts';
import { deepCopy } from '../../../base/python/data.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineFunction, type FunctionDefinition } from '../../../engine/context/define-function.ts';
import { matchTarget, subjectFor } from '../../../engine/top/match/matchers.ts';
import { delimiterArg } from '../../../system/lookup.ts';

/** A target that fits no name. */
const NO_MATCH = '/';
const tgt = arg.strings('The target, as in a top file.').required();
const minion_id = arg.string("A name to match in place of the target's own.");

async function matches(
  context: Context,
  matcher: string,
  words: readonly string[],
  id = context.id,
  delimiter?: string,
): Promise<boolean> {
  const target = words.join(matcher === 'list' ? ',' : ' ');
  return matchTarget(matcher, target, { ...(await subjectFor(context, [target])), id }, delimiter) === true;
}

async function firstMatch(
  context: Context,
  matcher: string,
  targets: readonly Value[],
  id?: string,
): Promise<Value | undefined> {
  for (const target of targets) if (await matches(context, matcher, [str(target)], id)) return target;
  return undefined;
}

function onName(matcher: string, what: string): FunctionDefinition {
  return defineFunction({
    effect: 'reads',
    summary: `Whether the target matches ${what}.`,
    args: { tgt, minion_id },
    run: ({ tgt, minion_id }, context) => matches(context, matcher, tgt, minion_id),
  });
}

function onData(matcher: string, what: string): FunctionDefinition {
  return defineFunction({
    effect: 'reads',
    summary: `Whether the target has ${what}.`,
    args: { tgt, delimiter: delimiterArg },
    run: ({ tgt, delimiter }, context) => matches(context, matcher, tgt, context.id, delimiter),
  });
}

export const compound = onName('compound', 'a compound expression');
export const glob = onName('glob', 'a glob of names');
export const pcre = onName('pcre', 'a regular expression of names');
export const list = onName('list', 'a list of names');
export const ipcidr = onName('ipcidr', 'an IP address or a network');
export const grain = onData('grain', 'a grain that matches `key:glob`');
export const grainPcre = onData('grain_pcre', 'a grain that matches `key:regex`');
export const pillar = onData('pillar', 'a pillar value that matches `key:glob`');
export const pillarPcre = onData('pillar_pcre', 'a pillar value that matches `key:regex`');

export const filterBy = defineFunction({
  effect: 'reads',
  summary: 'Pick the first of several choices whose key matches the target.',
  args: {
    lookup: arg.dict('The choices, each under a target.').required(),
    tgt_type: arg.string('The matcher that reads the keys.').default('compound'),
    minion_id,
    merge: arg.dict('A mapping to lay over the choice.'),
    merge_lists: arg.flag('With `merge`, join lists instead of replacing them.'),
    default: arg.value('The key of the choice to take where none matches.').default('default'),
  },
  async run({ lookup, tgt_type, minion_id, merge, merge_lists, default: fallback }, context) {
    const key = await firstMatch(context, tgt_type, lookup.keys(), minion_id);
    if (key === undefined) return lookup.get(fallback) ?? null;
    const chosen = lookup.get(key) ?? null;
    if (!merge?.size) return chosen;
    return chosen instanceof PyDict ? mergeInto(deepCopy(chosen), deepCopy(merge), merge_lists) : merge;
  },
});

export const searchBy = defineFunction({
  effect: 'reads',
  summary: 'The keys of all the choices that match the target, or None where none does.',
  args: {
    lookup: arg.dict('The choices, each with a list of targets.').required(),
    tgt_type: arg.string('The matcher that reads the targets.').default('compound'),
    minion_id,
  },
  async run({ lookup, tgt_type, minion_id }, context) {
    const found: Value[] = [];
    for (const [key, targets] of lookup)
      if ((await firstMatch(context, tgt_type, [targets].flat(), minion_id)) !== undefined) found.push(key);
    return found.length > 0 ? found : null;
  },
});

export const ifElse = defineFunction({
  effect: 'reads',
  summary: 'The value after the first compound target that matches, or else the last value.',
  args: {
    tgt_type: arg.string('The matcher that reads the targets.').default('compound'),
    minion_id,
    merge: filterBy.args.merge,
    merge_lists: filterBy.args.merge_lists,
  },
  positional: 0,
  rest: 'Pairs of a target (or True or False) and a value, and then the value for no match.',
  run(args, context, extras) {
    const { rest } = extras;
    if (rest.length % 2 === 0)
      throw new QctlError('match.ifelse takes pairs of a target and a value, and one last value');
    const lookup = new PyDict();
    for (let at = 0; at + 1 < rest.length; at += 2) {
      const target = rest[at]!;
      lookup.setDefault(typeof target === 'boolean' ? (target ? '*' : NO_MATCH) : target, rest[at + 1]!);
    }
    return filterBy.run({ ...args, lookup: lookup.set(NO_MATCH, rest.at(-1)!), default: NO_MATCH }, context, extras);
  },
});
