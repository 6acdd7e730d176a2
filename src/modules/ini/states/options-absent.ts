import { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { atName, defineState } from '../../../engine/context/define-state.ts';
import type { IniFile } from './ini-file.ts';
import { planIni, separatorArg } from './plan-ini.ts';

function removeOptions(ini: IniFile, section: string, keys: readonly string[]): [string, string][] {
  const removed = [...(ini.options(section) ?? [])].filter(([key]) => keys.includes(key));
  for (const [key] of removed) ini.remove(section, key);
  return removed;
}

export const optionsAbsent = defineState({
  summary: 'Remove options from an INI file.',
  args: {
    sections: arg
      .dict('Each section with a list of its keys. A name with no list is an option outside any section.')
      .default({}),
    separator: separatorArg,
  },
  strictArgs: true,
  place: atName,
  plan: (args, { host }) =>
    planIni(host, args, (ini) => {
      const changes = new PyDict();
      for (const [section, given] of args.sections) {
        const keys = given instanceof PyDict ? given.keys() : given;
        if (!Array.isArray(keys)) {
          for (const [key, value] of removeOptions(ini, '', [str(section)])) changes.set(key, value);
          continue;
        }
        const removed = removeOptions(ini, str(section), keys.map(str));
        if (removed.length > 0) changes.set(section, new PyDict(removed));
      }
      return changes;
    }),
});
