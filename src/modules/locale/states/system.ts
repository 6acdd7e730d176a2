import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { editConfig, readLines } from '../../../system/config-file.ts';
import { parseLocale } from './name.ts';

export const system = defineState({
  summary: "Keep the system's default locale, `LANG`, at a value. It takes effect at the next login or boot.",
  args: {},
  strictArgs: true,
  place: inTheSystem,
  async plan({ name }, { host, grains }) {
    const { language, codeset, modifier } = parseLocale(name);
    const locale = `${language}${codeset ? `.${codeset}` : ''}${modifier}`;
    const file = grains.get('os_family') === 'Debian' ? '/etc/default/locale' : '/etc/locale.conf';
    const lines = await readLines(host, file);
    const at = lines.findLastIndex((line) => /^\s*LANG=/.test(line));
    if (lines[at]?.replace(/^\s*LANG=|["'\s]/g, '') === locale) return unchanged(`System locale ${name} already set`);
    const apply = async (): Promise<Outcome> => {
      const setting = `LANG=${locale}`;
      await editConfig(host, file, lines, at < 0 ? [...lines, setting] : lines.with(at, setting));
      return { changes: { locale: name }, comment: `Set system locale ${name}` };
    };
    return change({}, apply, { would: `System locale ${name} needs to be set` });
  },
});
