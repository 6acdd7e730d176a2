import { truthy } from '../render/python/compare.ts';
import type { PyDict } from '../render/python/dict.ts';
import type { Value } from '../render/python/value.ts';

/** The root volume, at no one path. */
export const THE_SYSTEM = '/';

function firstPath(low: PyDict, ...keys: string[]): string | undefined {
  const isPath = (value: Value | undefined): value is string => typeof value === 'string' && value.startsWith('/');
  return keys.map((key) => low.get(key)).find(isPath);
}

/** Where a state makes its changes, as far as its arguments tell: a path, or `THE_SYSTEM`. */
export function placeOf(fn: string, low: PyDict): string | undefined {
  if (/^(file|ini|archive|virtualenv)\./.test(fn)) return firstPath(low, 'name');
  const user = low.get('user') ?? 'root';
  const home = user === 'root' ? '/root' : typeof user === 'string' ? `/home/${user}` : undefined;
  if (/^(pkg|pkgrepo|user|group|locale|alternatives)\./.test(fn)) return THE_SYSTEM;
  if (/^service\.(enabled|disabled|masked|unmasked)$/.test(fn)) return THE_SYSTEM;
  if (fn.startsWith('kmod.')) return truthy(low.get('persist') ?? false) ? THE_SYSTEM : undefined;
  if (fn.startsWith('git.')) return firstPath(low, 'target', 'repo') ?? (home && `${home}/.gitconfig`);
  if (fn.startsWith('pip.')) return firstPath(low, 'target', 'bin_env') ?? (user === 'root' ? '/usr/local/lib' : home);
  if (fn.startsWith('ssh_auth.')) return firstPath(low, 'config') ?? (home && `${home}/.ssh`);
  return fn.startsWith('cron.') ? '/var/spool/cron' : firstPath(low, 'creates');
}
