import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import type { Group, User } from '../host.ts';

type Database = 'passwd' | 'group';

const rowsOf = (text: string): string[][] => text.split('\n').map((line) => line.split(':'));

/** Read anew each time, since any command may have added an account. */
function table(database: Database): string[][] {
  return fs.existsSync(`/etc/${database}`) ? rowsOf(fs.readFileSync(`/etc/${database}`, 'utf8')) : [];
}

function find(database: Database, key: string | number): string[] | undefined {
  const matches = (row: string[]): boolean => row.length > 3 && row[typeof key === 'number' ? 2 : 0] === String(key);
  const listed = table(database).find(matches);
  if (listed || key === '') return listed;
  // Accounts may also come from systemd or a directory service.
  const { stdout } = spawnSync('getent', [database, '--', String(key)], { encoding: 'utf8' });
  return stdout ? rowsOf(stdout).find(matches) : undefined;
}

function groupOf([name = '', , gid, members = '']: string[]): Group {
  return { name, gid: Number(gid), members: members.split(',').filter(Boolean) };
}

export function findGroup(key: string | number): Group | undefined {
  const row = find('group', key);
  return row && groupOf(row);
}

export function findUser(key: string | number): User | undefined {
  const row = find('passwd', key);
  if (!row) return undefined;
  const [name = '', , uid, gid, gecos = '', home = '', shell = ''] = row;
  const primary = findGroup(Number(gid));
  const others = table('group').filter((group) => group[3]?.split(',').includes(name));
  const groups = [...new Set([...(primary ? [primary] : []), ...others.map(groupOf)].map((group) => group.name))];
  return { name, uid: Number(uid), gid: Number(gid), gecos, home, shell, groups };
}
