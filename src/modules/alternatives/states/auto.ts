import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { readAlternatives, updateAlternatives } from '../alternatives.ts';

export const auto = defineState({
  summary: 'Keep the alternative for `name` chosen by priority.',
  args: {},
  strictArgs: true,
  place: inTheSystem,
  async plan({ name }, { host, test }) {
    const found = await readAlternatives(host, name);
    if (!found && !test) return failed(`Alternative for ${name} doesn't exist`);
    if (found?.automatic) return unchanged(`${name} already in auto mode`);
    const apply = async (): Promise<Outcome> => ({
      changes: { result: await updateAlternatives(host, '--auto', name) },
    });
    return change({}, apply, { would: `${name} will be put in auto mode`, done: `${name} was put in auto mode` });
  },
});
