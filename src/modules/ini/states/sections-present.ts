import { toDict } from '../../../base/python/data.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import { planIni, separatorArg } from './plan-ini.ts';

export const sectionsPresent = defineState({
  summary: 'Add missing sections to an INI file.',
  args: { sections: arg.strings('The names of the sections.').default([]), separator: separatorArg },
  strictArgs: true,
  place: atName,
  plan: (args, { host }) =>
    planIni(host, args, (ini) => {
      const missing = args.sections.filter((section) => !ini.options(section));
      for (const section of missing) ini.addSection(section);
      return new PyDict(missing.map((section) => [section, toDict({ before: null, after: {} })]));
    }),
});
