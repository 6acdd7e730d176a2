import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import type { Host } from '../../../engine/host/host.ts';
import { editConfig, readLines } from '../../../system/config-file.ts';
import { outputLines, runChecked } from '../../../system/tool.ts';
import { normalLocale, parseLocale } from './name.ts';

const WANTED = '/etc/locale.gen';
const SUPPORTED = '/usr/share/i18n/SUPPORTED';

async function isAvailable(host: Host, name: string): Promise<boolean> {
  return outputLines(await runChecked(host, ['locale', '-a'])).some((one) => normalLocale(one) === normalLocale(name));
}

/** Debian rebuilds its locales from a list at every upgrade, so a new one must be in that list. */
async function generateFromList(host: Host, name: string): Promise<void> {
  const entry = (await readLines(host, SUPPORTED)).find((line) => normalLocale(line) === normalLocale(name));
  if (!entry) throw new QctlError(`the locale ${name} is not in ${SUPPORTED}`);
  const lines = await readLines(host, WANTED);
  const at = lines.findIndex((line) => line.replace(/^#\s*/, '').trim() === entry.trim());
  await editConfig(host, WANTED, lines, at < 0 ? [...lines, entry] : lines.with(at, entry));
  await runChecked(host, ['locale-gen', '--keep-existing']);
}

export const present = defineState({
  summary: 'Keep a locale, such as `en_US.UTF-8`, generated.',
  details: 'Debian needs the package `locales` for this, and Fedora `glibc-locale-source`.',
  args: {},
  strictArgs: true,
  place: inTheSystem,
  async plan({ name }, { host }) {
    const { language, codeset = 'UTF-8', modifier } = parseLocale(name);
    if (await isAvailable(host, name)) return unchanged(`Locale ${name} is already present`);
    const apply = async (): Promise<Outcome> => {
      if (await host.which('locale-gen')) await generateFromList(host, name);
      else await runChecked(host, ['localedef', '-i', language + modifier, '-f', codeset, normalLocale(name)]);
      if (!(await isAvailable(host, name))) return failed(`Failed to generate locale ${name}`);
      return { changes: { locale: name }, comment: `Generated locale ${name}` };
    };
    return change({}, apply, { would: `Locale ${name} needs to be generated` });
  },
});
