import { toDict } from '../../../base/python/data.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import type { IniFile } from './ini-file.ts';
import { planIni, separatorArg } from './plan-ini.ts';

function setOptions(
  ini: IniFile,
  section: string,
  options: readonly (readonly [Value, Value])[],
  strict: boolean,
): PyDict {
  const wanted = new Map(options.map(([key, value]) => [str(key), str(value)]));
  const present = ini.options(section);
  const changes = new PyDict();
  ini.addSection(section);
  for (const [key, before] of strict && present ? present : []) {
    if (wanted.has(key)) continue;
    ini.remove(section, key);
    changes.set(key, toDict({ before, after: null }));
  }
  for (const [key, after] of wanted) {
    const before = present?.get(key) ?? null;
    if (before === after) continue;
    ini.set(section, key, after);
    changes.set(key, toDict({ before, after }));
  }
  return present ? changes : toDict({ before: null, after: new PyDict(wanted) });
}

export const optionsPresent = defineState({
  summary: 'Set options in an INI file.',
  details: 'Other lines stay as they are. A new option is spaced and indented like its neighbour.',
  args: {
    sections: arg.dict('Each section with its options. A plain value is an option outside any section.').default({}),
    separator: separatorArg,
    no_spaces: arg.flag('Write a new option with no spaces around the separator.'),
    strict: arg.flag('Remove other options from those sections, and from outside any section.'),
  },
  strictArgs: true,
  place: atName,
  plan: (args, { host }) =>
    planIni(host, args, (ini) => {
      const outside = [...args.sections].filter(([, value]) => !(value instanceof PyDict));
      const changes = setOptions(ini, '', outside, args.strict && args.sections.size > 0);
      for (const [section, options] of args.sections) {
        const changed = options instanceof PyDict && setOptions(ini, str(section), [...options], args.strict);
        if (changed && changed.size > 0) changes.set(section, changed);
      }
      return changes;
    }),
});
