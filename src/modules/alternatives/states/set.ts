import { arg } from '../../../engine/context/arg.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { readAlternatives, updateAlternatives } from '../alternatives.ts';

export const set = defineState({
  summary: 'Keep one of the registered alternatives for `name` chosen.',
  args: { path: arg.string('The program to choose.').required() },
  strictArgs: true,
  place: inTheSystem,
  async plan({ name, path }, { host, test }) {
    const found = await readAlternatives(host, name);
    if (found?.current === path) return unchanged(`Alternative for ${name} already set to ${path}`);
    if (!test && !found?.paths.includes(path)) return failed(`Alternative ${path} for ${name} doesn't exist`);
    const apply = async (): Promise<Outcome> => {
      await updateAlternatives(host, '--set', name, path);
      return { changes: { path }, comment: `Alternative for ${name} set to path ${path}` };
    };
    const proviso = found?.paths.includes(path) ? '' : ', if an earlier state registers it';
    return change({}, apply, { would: `Alternative for ${name} will be set to path ${path}${proviso}` });
  },
});
