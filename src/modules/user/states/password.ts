import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Host } from '../../../engine/host/host.ts';
import { runChecked } from '../../../system/tool.ts';
import { hashPassword, setPasswordHash, type Shadow } from '../shadow.ts';
import type { AccountChange, UserArgs } from './args.ts';

export const REDACTED = 'XXX-REDACTED-XXX';

/** Each argument on ageing, with its field in the shadow entry and its flag of chage. */
const AGEING = [
  ['date', 'lstchg', '--lastday'],
  ['mindays', 'min', '--mindays'],
  ['maxdays', 'max', '--maxdays'],
  ['inactdays', 'inact', '--inactive'],
  ['warndays', 'warn', '--warndays'],
  ['expire', 'expire', '--expiredate'],
] as const;

export function needsShadow(given: UserArgs): boolean {
  const values = [given.password, given.password_lock, ...AGEING.map(([argument]) => given[argument])];
  return given.empty_password || values.some((value) => value !== undefined);
}

const unlocked = (hash: string): string => hash.replace(/^!+/, '');

async function wantedHash(host: Host, given: UserArgs, current: string): Promise<string> {
  const { password } = given;
  if (given.empty_password) return '';
  if (!password || (!given.enforce_password && !/^[!*]+$/.test(current))) return current;
  return given.hash_password ? hashPassword(host, password, unlocked(current)) : password;
}

async function hashSteps(host: Host, given: UserArgs, current: string): Promise<AccountChange[]> {
  const { name, password_lock: lock } = given;
  const hash = await wantedHash(host, given, current);
  const wanted = lock === undefined ? hash : lock ? hash.replace(/^!?/, '!') : unlocked(hash);
  if (wanted === current) return [];
  if (wanted === '' && !given.empty_password) {
    throw new QctlError(`unlocking ${name} would leave no password`, { hint: 'Give a password, or empty_password.' });
  }
  // Locking is no change of password, so it must not move the date of the last one.
  const lockOnly = lock ? wanted === `!${current}` : lock === false && wanted !== '' && current === `!${wanted}`;
  if (lockOnly) {
    const argv = ['usermod', lock ? '--lock' : '--unlock', name];
    return [{ sets: { password_lock: lock }, run: () => runChecked(host, argv) }];
  }
  const sets = given.empty_password ? { empty_password: true } : { passwd: REDACTED };
  return [{ sets, run: () => setPasswordHash(host, name, wanted) }];
}

export async function passwordSteps(host: Host, given: UserArgs, shadow: Shadow): Promise<AccountChange[]> {
  const steps = await hashSteps(host, given, shadow.passwd);
  const newHash = steps.length > 0;
  for (const [argument, field, flag] of AGEING) {
    const days = given[argument];
    if (days === undefined || (days === shadow[field] && !(argument === 'date' && newHash))) continue;
    steps.push({ sets: { [argument]: days }, run: () => runChecked(host, ['chage', `${flag}=${days}`, given.name]) });
  }
  return steps;
}
