import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Settings } from '../../base/settings/settings.ts';

/** In seconds, about the longest wait that a timer can hold. */
export const LARGEST_SETTING = 2_000_000;

function positive(settings: Settings, key: string): number {
  const value = settings.get(key);
  if (typeof value === 'number' && value >= 1 && value <= LARGEST_SETTING) return value;
  const location = settings.values.originOf(key);
  throw new QctlError(`the setting ${key} must be a whole number from 1 to ${LARGEST_SETTING}`, { location });
}

export const timeoutOf = (settings: Settings): number => positive(settings, 'qctl_timeout');
export const concurrencyOf = (settings: Settings): number => positive(settings, 'qctl_max_concurrency');

/** Anything but a plain 'jail' gets the stronger of the two isolations. */
export const usesJail = (settings: Settings): boolean => settings.get('qctl_isolation') === 'jail';
