import { arg } from '../../../engine/context/arg.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { readAlternatives, updateAlternatives } from '../alternatives.ts';

export const install = defineState({
  summary: 'Keep a program registered as an alternative for `name`.',
  args: {
    link: arg.string('The link that leads to the chosen alternative, such as /usr/bin/editor.').required(),
    path: arg.string('The program.').required(),
    priority: arg
      .integer('The highest wins in automatic mode. It is set only when the program is registered.')
      .required(),
  },
  strictArgs: true,
  place: inTheSystem,
  async plan({ name, link, path, priority }, { host }) {
    const found = await readAlternatives(host, name);
    if (found?.paths.includes(path)) return unchanged(`Alternative ${path} for ${name} is already registered`);
    const apply = async (): Promise<Outcome> => {
      await updateAlternatives(host, '--install', link, name, path, String(priority));
      const comment = `Alternative ${path} for ${name} registered with priority ${priority}`;
      return { changes: { name, link, path, priority }, comment };
    };
    return change({}, apply, { would: `Alternative will be set for ${name} to ${path} with priority ${priority}` });
  },
});
