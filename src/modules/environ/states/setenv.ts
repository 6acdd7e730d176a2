import { PyDict } from '../../../base/python/dict.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import { change, unchanged } from '../../../engine/context/plan.ts';
import { variableArgs, wantedVariables } from '../variables.ts';

export const setenv = defineState({
  summary: 'Set environment variables for the commands that come later in this run.',
  args: {
    value: arg.value('The value of the variable `name`, or a mapping of several variables.').required(),
    ...variableArgs,
  },
  strictArgs: true,
  plan({ name, value, ...options }, { host }) {
    const wanted = wantedVariables(host, value instanceof PyDict ? value : new PyDict([[name, value]]), options);
    const differing = Object.entries(wanted).filter(([key, text]) => (host.facts.environment[key] ?? null) !== text);
    if (differing.length === 0) return unchanged('Environ values were already set with the correct values');
    const apply = async (): Promise<{ changes: typeof wanted }> => {
      await host.setEnvironment(wanted);
      return { changes: wanted };
    };
    const comments = { would: 'Environ values will be changed', done: 'Environ values were set' };
    return { ...change(Object.fromEntries(differing), apply, comments), certain: true };
  },
});
