import { PyDict } from '../../../base/python/dict.ts';
import { typeName } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineFunction, type Extras } from '../../../engine/context/define-function.ts';
import { pillarEncArg } from '../../../engine/context/pillar-request.ts';
import { pickPaths } from '../../../system/lookup.ts';
import { environmentArgs, freshPillar } from './current.ts';

const selection = {
  args: {
    pillar: arg.dict('Data to lay over the pillar.'),
    pillar_enc: pillarEncArg,
    ...environmentArgs,
  },
  positional: 0,
  rest: 'Keys or paths to give in place of the whole pillar.',
};

async function selected(args: ArgValues<typeof selection.args>, context: Context, { rest }: Extras): Promise<PyDict> {
  // Copied without origins: the top level is no SLS file's own mapping, so it is printed sorted.
  return rest.length > 0 ? pickPaths(context.pillar, rest) : new PyDict([...(await freshPillar(context, args))]);
}

function typesOf(value: Value): Value {
  if (value instanceof PyDict) return new PyDict([...value].map(([key, item]) => [key, typesOf(item)]));
  return Array.isArray(value) ? value.map(typesOf) : `<${typeName(value)}>`;
}

export const items = defineFunction({
  effect: 'reads',
  pillar: 'shown',
  summary: 'The whole pillar.',
  ...selection,
  run: selected,
});

export const ls = defineFunction({
  effect: 'reads',
  pillar: 'shown',
  summary: "The pillar's top-level keys.",
  ...selection,
  run: async (...given) => (await selected(...given)).keys(),
});

export const obfuscate = defineFunction({
  effect: 'reads',
  pillar: 'shown',
  summary: 'The pillar with the name of its type in place of each value.',
  ...selection,
  run: async (...given) => typesOf(await selected(...given)),
});
