import { truthy } from '../../base/python/compare.ts';
import type { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import type { StateSummary } from '../context/events.ts';

/** The root volume, at no one path. */
export const THE_SYSTEM = '/';

/** Every state that a target has ended, those of nested runs too. */
export const endedStates = (): StateSummary[] => [];

const isPath = (value: Value | undefined): value is string => typeof value === 'string' && /^[/~]/.test(value);
const firstPath = (low: PyDict, ...keys: string[]): string | undefined =>
  keys.flatMap((key) => low.get(key)).find(isPath);

/** Where a state makes its changes, as far as its arguments tell: a path, which may start with `~`, or `THE_SYSTEM`. */
export function placeOf(fn: string, name: string, low: PyDict): string | undefined {
  if (/^(file|ini|archive|virtualenv)\./.test(fn)) return isPath(name) ? name : undefined;
  const user = low.get('user') ?? 'root';
  const home = typeof user === 'string' ? `~${user}` : undefined;
  if (fn.startsWith('grains.')) return '/etc/salt/grains';
  if (/^(pkg|pkgrepo|user|group|locale|alternatives)\./.test(fn)) return THE_SYSTEM;
  if (/^service\.(enabled|disabled|masked|unmasked)$/.test(fn)) return THE_SYSTEM;
  if (fn.startsWith('kmod.')) return truthy(low.get('persist') ?? false) ? THE_SYSTEM : undefined;
  if (fn.startsWith('git.')) return firstPath(low, 'target', 'repo') ?? (home && `${home}/.gitconfig`);
  if (fn.startsWith('pip.')) return firstPath(low, 'target', 'bin_env') ?? (user === 'root' ? '/usr/local/lib' : home);
  if (fn.startsWith('ssh_auth.')) return firstPath(low, 'config') ?? (home && `${home}/.ssh`);
  return fn.startsWith('cron.') ? '/var/spool/cron' : firstPath(low, 'creates');
}
