import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Value } from '../../base/python/value.ts';
import { arg, type Arg } from '../../engine/context/arg.ts';
import type { Context } from '../../engine/context/context.ts';
import type { Attributes, FileInfo, Host } from '../../engine/host/host.ts';

/** A user or a group, by name or by number. */
export type Account = string | number;

export interface Owner {
  readonly user?: Account;
  readonly group?: Account;
}

/** What a state asks for. A user without a uid does not exist yet, which only a dry run excuses. */
export interface Permissions extends Owner, Attributes {}

/** The digits as written are octal, whether YAML made a number of them or not. */
function parseMode(value: Value): number | undefined {
  if (typeof value !== 'string' && typeof value !== 'number') return undefined;
  const digits = /^["']?(?:0o|0*)([0-7]{1,4})["']?$/.exec(String(value))?.[1];
  return digits === undefined ? undefined : Number.parseInt(digits, 8);
}

export const modeArg = (doc: string): Arg<number | undefined> =>
  arg.custom('an octal mode such as 0644', doc, parseMode);

export const modeOrKeepArg = (doc: string): Arg<number | 'keep' | undefined> =>
  arg.custom('an octal mode such as 0644, or keep', doc, (value) =>
    typeof value === 'string' && value.toLowerCase() === 'keep' ? 'keep' : parseMode(value),
  );

export const accountArg = (doc: string): Arg<Account | undefined> =>
  arg.custom('a name or a number', doc, (value) =>
    typeof value === 'string' || typeof value === 'number' ? value : undefined,
  );

export const ownerArgs = {
  user: accountArg('The user that owns it.').alias('owner'),
  group: accountArg('The group that owns it.'),
};

export const formatMode = (mode: number): string => mode.toString(8).padStart(4, '0');

export const defaultFileMode = (host: Host): number => 0o666 & ~host.facts.umask;

/** The mode for the folders above a file: whoever may do anything with the file may enter them. */
export function folderModeFor(fileMode: number | undefined): number | undefined {
  if (fileMode === undefined) return undefined;
  return [6, 3, 0].reduce((mode, shift) => ((mode >> shift) & 7 ? mode | (1 << shift) : mode), fileMode & 0o777);
}

export async function resolveOwner({ host, test }: Context, owner: Owner): Promise<Permissions> {
  const [user, group] = [owner.user, owner.group].map((account) => (account === '' ? undefined : account));
  const [uid, gid] = await Promise.all([
    typeof user === 'string' ? host.user(user).then((found) => found?.uid) : user,
    typeof group === 'string' ? host.group(group).then((found) => found?.gid) : group,
  ]);
  const missing = [];
  if (user !== undefined && uid === undefined) missing.push(`User ${user} is not available`);
  if (group !== undefined && gid === undefined) missing.push(`Group ${group} is not available`);
  if (missing.length > 0 && !test) throw new QctlError(missing.join('. '));
  return { user, group, uid, gid };
}

/** Like `resolveOwner`, but with the running user, and the user's own group, for what is not given. */
export async function resolveFullOwner(context: Context, { user, group }: Owner): Promise<Permissions> {
  const { host } = context;
  if (user === undefined && group === undefined) return runningOwner(host);
  const gid = group === undefined ? (await host.user(user ?? host.facts.uid))?.gid : undefined;
  const ownGroup = gid === undefined ? undefined : ((await host.group(gid))?.name ?? gid);
  return resolveOwner(context, { user: user ?? host.facts.uid, group: group ?? ownGroup });
}

function runningOwner({ facts: { uid, gid } }: Host): Permissions {
  return { user: uid, group: gid, uid, gid };
}

export async function ownerNames(host: Host, { uid, gid }: Pick<FileInfo, 'uid' | 'gid'>): Promise<Required<Owner>> {
  const [user, group] = await Promise.all([host.user(uid), host.group(gid)]);
  return { user: user?.name ?? uid, group: group?.name ?? gid };
}

export const attributesOf = ({ uid, gid, mode }: Attributes): Attributes => ({ uid, gid, mode });

/** What differs, as Salt reports it. A link has no mode of its own. */
export function permissionChanges(
  found: Pick<FileInfo, 'kind' | 'mode' | 'uid' | 'gid'>,
  { user, group, uid, gid, mode }: Permissions,
): Record<string, Account> {
  return {
    ...(user !== undefined && uid !== found.uid && { user }),
    ...(group !== undefined && gid !== found.gid && { group }),
    ...(mode !== undefined && mode !== found.mode && found.kind !== 'link' && { mode: formatMode(mode) }),
  };
}

/** The mode is always set, because a change of owner clears the setuid and setgid bits. */
export function setPermissions(host: Host, file: string, found: FileInfo, wanted: Attributes): Promise<void> {
  return host.setAttributes(file, { ...attributesOf(wanted), mode: wanted.mode ?? found.mode });
}
