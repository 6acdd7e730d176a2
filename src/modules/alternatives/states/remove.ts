import { arg } from '../../../engine/context/arg.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { readAlternatives, updateAlternatives } from '../alternatives.ts';

export const remove = defineState({
  summary: 'Keep a program from being an alternative for `name`.',
  args: { path: arg.string('The program.').required() },
  strictArgs: true,
  place: inTheSystem,
  async plan({ name, path }, { host }) {
    const found = await readAlternatives(host, name);
    if (!found?.paths.includes(path)) return unchanged(`${path} is not an alternative for ${name}`);
    const apply = async (): Promise<Outcome> => {
      await updateAlternatives(host, '--remove', name, path);
      const current = (await readAlternatives(host, name))?.current ?? null;
      const fallback = current ? `. Falling back to path ${current}` : '';
      return { changes: { path: current }, comment: `Alternative for ${name} removed${fallback}` };
    };
    return change({}, apply, { would: `Alternative for ${name} will be removed` });
  },
});
