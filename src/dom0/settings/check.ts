import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { repr, str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { ISOLATIONS, QCTL_SETTINGS } from '../../base/settings/defaults.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { Warn } from './read-files.ts';

const isCount = (value: Value): boolean => typeof value === 'number' && value > 0;

const RULES: readonly (readonly [key: string, wanted: string, holds: (value: Value) => boolean])[] = [
  ['qctl_isolation', ISOLATIONS.join(' or '), (value) => ISOLATIONS.some((isolation) => isolation === value)],
  ['qctl_max_concurrency', 'a whole number above 0', isCount],
  ['qctl_timeout', 'a whole number of seconds above 0', isCount],
  ['qctl_secrets', 'a list of globs', (value) => [value].flat().every((glob) => typeof glob === 'string')],
];

/** Refuses a wrong value for one of qctl's own settings, and warns of settings that would not do what they say. */
export function checkSettings(settings: Settings, warn: Warn): void {
  for (const [key, wanted, holds] of RULES) {
    if (holds(settings.get(key))) continue;
    const location = settings.values.originOf(key);
    throw new QctlError(`the setting ${key} must be ${wanted}, not ${repr(settings.get(key))}`, { location });
  }
  for (const key of settings.values.keys().map(str)) {
    if (!key.startsWith('qctl_') || key in QCTL_SETTINGS) continue;
    const hint = didYouMean(key, Object.keys(QCTL_SETTINGS));
    warn({ message: `qctl has no setting ${key}`, location: settings.values.originOf(key), hint });
  }
  if (settings.flag('master_tops')) {
    const location = settings.values.originOf('master_tops');
    warn({ message: 'qctl does not support master_tops', location, hint: 'Assign those states in a top file.' });
  }
}
