import { PyDict } from '../../../base/python/dict.ts';
import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { planIni, separatorArg } from './plan-ini.ts';

export const sectionsAbsent = defineState({
  summary: 'Remove sections, with their options, from an INI file.',
  args: { sections: arg.strings('The names of the sections.').default([]), separator: separatorArg },
  strictArgs: true,
  place: atName,
  plan: (args, { host }) =>
    planIni(host, args, (ini) => {
      const changes = new PyDict();
      for (const section of args.sections.filter(Boolean)) {
        const options = ini.options(section);
        if (options) changes.set(section, new PyDict(options));
        ini.removeSection(section);
      }
      return changes;
    }),
});
