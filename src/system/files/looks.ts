import type { Look } from '../../host/look.ts';
import { withoutLastSlash } from '../../host/path.ts';
import type { Owner } from './permissions.ts';

/** Those of `resolveOwner`. */
export function ownerLooks({ user, group }: Owner): Look[] {
  const looks: Look[] = [];
  if (user && typeof user === 'string') looks.push({ user });
  if (group && typeof group === 'string') looks.push({ group });
  return looks;
}

/** Those of a state that begins by looking at what its name is. */
export const entryLooks = ({ name }: { name: string }): Look[] =>
  name.startsWith('/') ? [{ path: withoutLastSlash(name) }] : [];

/** Those of a state that begins by reading the file that it names. */
export const textLooks = ({ name }: { name: string }): Look[] =>
  name.startsWith('/') ? [{ path: name, willRead: true }] : [];
