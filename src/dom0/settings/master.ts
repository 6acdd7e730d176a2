import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { equals } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Site } from '../../engine/context/site.ts';
import { SettingsFiles, type Warn } from './read-files.ts';

/** Salt's packages set the first two themselves, and the others only say where more settings are. */
const HARMLESS = new Set(['user', 'syndic_user', 'include', 'default_include']);

/** What `master` and `master.d` hold, with origins. None of it has any effect. */
export function masterSettings(site: Site, configDir: string): PyDict {
  try {
    return new SettingsFiles(site, () => undefined).withDropIns(path.join(configDir, 'master'));
  } catch (error) {
    // A file that has no effect must not stop a run, however broken it is.
    if (error instanceof QctlError) return new PyDict();
    throw error;
  }
}

/** One warning for each master file that asks for something other than what is in effect. */
export function warnOfMasterSettings(site: Site, configDir: string, settings: Settings, warn: Warn): void {
  const master = masterSettings(site, configDir);
  const idle = master.keys().filter((key) => {
    return !HARMLESS.has(str(key)) && !equals(master.get(key) ?? null, settings.get(str(key)));
  });
  for (const file of new Set(idle.map((key) => master.originOf(key)?.file ?? 'master'))) {
    const keys = idle.filter((key) => master.originOf(key)?.file === file);
    const [has, it] = keys.length === 1 ? ['has', 'it'] : ['have', 'them'];
    const place = path.join(configDir, 'minion.d', file.endsWith('.conf') ? path.basename(file) : 'local.conf');
    warn({
      message: `${keys.map(str).join(', ')} ${has} no effect here: Qubes runs Salt without a master`,
      location: master.originOf(keys[0] ?? null),
      hint: `Move ${it} to ${place}.`,
    });
  }
}
