import fs from 'node:fs';
import type { Group, User } from '../../engine/host/host.ts';

type Database = 'passwd' | 'group';

const rowsOf = (text: string): string[][] => text.split('\n').map((line) => line.split(':'));

/** Read anew each time, since any command may have added an account. */
function table(database: Database): string[][] {
  return fs.existsSync(`/etc/${database}`) ? rowsOf(fs.readFileSync(`/etc/${database}`, 'utf8')) : [];
}

async function find(database: Database, key: string | number): Promise<string[] | undefined> {
  const matches = (row: string[]): boolean => row.length > 3 && row[typeof key === 'number' ? 2 : 0] === String(key);
  const listed = table(database).find(matches);
  if (listed || key === '') return listed;
  // Accounts may also come from systemd or a directory service.
  const { execa } = await import('execa');
  const { stdout } = await execa('getent', [database, '--', String(key)], { stdin: 'ignore', reject: false });
  return stdout ? rowsOf(stdout).find(matches) : undefined;
}

function groupOf([name = '', , gid, members = '']: string[]): Group {
  return { name, gid: Number(gid), members: members.split(',').filter(Boolean) };
}

export async function findGroup(key: string | number): Promise<Group | undefined> {
  const row = await find('group', key);
  return row && groupOf(row);
}

export async function findUser(key: string | number): Promise<User | undefined> {
  const row = await find('passwd', key);
  if (!row) return undefined;
  const [name = '', , uid, gid, gecos = '', home = '', shell = ''] = row;
  const primary = await findGroup(Number(gid));
  const others = table('group').filter((group) => group[3]?.split(',').includes(name));
  const groups = [...new Set([...(primary ? [primary] : []), ...others.map(groupOf)].map((group) => group.name))];
  return { name, uid: Number(uid), gid: Number(gid), gecos, home, shell, groups };
}
