import { PyDict } from '../../../base/python/dict.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import type { Host } from '../../../engine/host/host.ts';
import { variableArgs, wantedVariables } from '../variables.ts';

const key = arg.string('The name of the variable.').required();
const fallback = arg.value('What to give for a variable that is not set.').default('');

const valueOf = ({ facts: { environment } }: Host, name: string): string | undefined =>
  Object.hasOwn(environment, name) ? environment[name] : undefined;

export const get = defineFunction({
  effect: 'reads',
  summary: 'The value of an environment variable on the target.',
  args: { key, default: fallback },
  run: (args, { host }) => valueOf(host, args.key) ?? args.default,
});

export const hasValue = defineFunction({
  effect: 'reads',
  summary: 'Whether an environment variable is set.',
  args: { key, value: arg.string('The value that it must have.') },
  run({ key, value }, { host }) {
    const found = valueOf(host, key);
    return found !== undefined && found === (value ?? found);
  },
});

export const item = defineFunction({
  effect: 'reads',
  summary: 'Some environment variables, by name.',
  args: { keys: arg.strings('Their names.').required(), default: fallback },
  run: (args, { host }) =>
    new PyDict(args.keys.map((name): [Value, Value] => [name, valueOf(host, name) ?? args.default])),
});

export const items = defineFunction({
  effect: 'reads',
  summary: 'All environment variables on the target.',
  args: {},
  run: (_args, { host }) => host.facts.environment,
});

export const setenv = defineFunction({
  effect: 'reads',
  summary: 'Set environment variables for the rest of this run.',
  args: { environ: arg.dict('The variables and their values.').required(), ...variableArgs },
  async run({ environ, ...options }, { host }) {
    const wanted = wantedVariables(host, environ, options);
    await host.setEnvironment(wanted);
    return wanted;
  },
});

export const setval = defineFunction({
  effect: 'reads',
  summary: 'Set one environment variable for the rest of this run.',
  args: {
    key,
    val: arg.value('A string, or False.').required(),
    false_unsets: variableArgs.false_unsets,
    permanent: variableArgs.permanent,
  },
  async run({ key, val, false_unsets }, { host }) {
    await host.setEnvironment(wantedVariables(host, new PyDict([[key, val]]), { false_unsets }));
    return valueOf(host, key) ?? null;
  },
});
