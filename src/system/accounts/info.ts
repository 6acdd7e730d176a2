import type { Group, Host, User } from '../../engine/host/host.ts';
import { outputLines, runChecked } from '../tool.ts';

export const GECOS_FIELDS = ['fullname', 'roomnumber', 'workphone', 'homephone', 'other'] as const;
export type Gecos = Record<(typeof GECOS_FIELDS)[number], string>;

/** What the public databases hold in place of a hash, which is in the shadow files. */
const SHADOWED = 'x';

export type UserInfo = Gecos & Omit<User, 'gecos'> & { readonly passwd: string };
export type GroupInfo = Pick<Group, keyof Group> & { readonly passwd: string };

function splitGecos(gecos: string): Gecos {
  const [fullname = '', roomnumber = '', workphone = '', homephone = '', ...other] = gecos.split(',');
  return { fullname, roomnumber, workphone, homephone, other: other.join(',') };
}

export function joinGecos(gecos: Partial<Gecos>): string {
  return GECOS_FIELDS.map((field) => gecos[field] ?? '')
    .join(',')
    .replace(/,+$/, '');
}

/** A user in the shape that Salt reports. */
export async function userInfo(host: Host, userName: string): Promise<UserInfo | undefined> {
  const user = await host.user(userName);
  if (!user) return undefined;
  const { name, uid, gid, home, shell } = user;
  return { gid, groups: user.groups.toSorted(), home, name, passwd: SHADOWED, shell, uid, ...splitGecos(user.gecos) };
}

/** A group in the shape that Salt reports. */
export async function groupInfo(host: Host, groupName: string): Promise<GroupInfo | undefined> {
  const group = await host.group(groupName);
  return group && { name: group.name, passwd: SHADOWED, gid: group.gid, members: group.members };
}

export async function accountNames(host: Host, database: 'passwd' | 'group'): Promise<string[]> {
  return outputLines(await runChecked(host, ['getent', database])).map((line) => line.replace(/:.*/, ''));
}

/** Whether an account is one that only a directory service supplies. */
export async function isRemote(host: Host, database: 'passwd' | 'group', name: string): Promise<boolean> {
  const lines = outputLines((await host.read(`/etc/${database}`)).toString());
  return !lines.some((line) => line.startsWith(`${name}:`));
}

export const shadowsRemote = (name: string): string =>
  `${name} comes from a directory service, and qctl cannot add a local account of the same name`;
