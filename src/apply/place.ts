import { truthy } from '../render/python/compare.ts';
import type { PyDict } from '../render/python/dict.ts';

/** The root volume, at no one path. */
export const THE_SYSTEM = '/';

/** Where a state makes its changes, as far as its arguments tell: a path, or `THE_SYSTEM`. */
export function placeOf(fn: string, low: PyDict): string | undefined {
  const pathIn = (...keys: string[]): string | undefined =>
    keys
      .map((key) => low.get(key))
      .find((value): value is string => typeof value === 'string' && value.startsWith('/'));
  const user = low.get('user') ?? 'root';
  const home = user === 'root' ? '/root' : typeof user === 'string' ? `/home/${user}` : undefined;

  if (/^(file|ini|archive|virtualenv)\./.test(fn)) return pathIn('name');
  if (/^(pkg|pkgrepo|user|group|locale|alternatives)\./.test(fn)) return THE_SYSTEM;
  if (/^service\.(enabled|disabled|masked|unmasked)$/.test(fn)) return THE_SYSTEM;
  if (fn.startsWith('kmod.')) return truthy(low.get('persist') ?? false) ? THE_SYSTEM : undefined;
  if (fn.startsWith('git.')) return pathIn('target', 'repo') ?? (home && `${home}/.gitconfig`);
  if (fn.startsWith('pip.')) return pathIn('target', 'bin_env') ?? (user === 'root' ? '/usr/local/lib' : home);
  if (fn.startsWith('ssh_auth.')) return pathIn('config') ?? (home && `${home}/.ssh`);
  return fn.startsWith('cron.') ? '/var/spool/cron' : pathIn('creates');
}
