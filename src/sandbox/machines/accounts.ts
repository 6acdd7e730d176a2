import { putFile, readIfThere } from '../files.ts';

const FIRST_PERSON = 1000;
const LAST_PERSON = 59_999;

type AccountRow = string[];

const readTable = (file: string): AccountRow[] =>
  readIfThere(file)
    .split('\n')
    .filter((line) => line.includes(':'))
    .map((line) => line.split(':'));

function freeId(rows: readonly AccountRow[]): string {
  let id = FIRST_PERSON;
  while (rows.some((row) => Number(row[2]) === id)) id++;
  return String(id);
}

function ensure(rows: AccountRow[], fresh: AccountRow): AccountRow {
  return rows.find(([name]) => name === fresh[0]) ?? rows[rows.push(fresh) - 1]!;
}

/**
 * Writes the machine's accounts below `root`, all without passwords, and adds `user`, in the group `qubes`. The
 * machine's people stay only where their homes do. Gives the ids of `user` and `qubes`.
 */
export function writeAccounts(root: string, keepPeople: boolean): { uid: number; gid: number; qubes: number } {
  const stays = ([, , id]: AccountRow): boolean => keepPeople || Number(id) < FIRST_PERSON || Number(id) > LAST_PERSON;
  const users = readTable('/etc/passwd').filter(stays);
  const groups = readTable('/etc/group').filter(stays);
  const [, , gid = ''] = ensure(groups, ['user', 'x', freeId(groups), '']);
  const [, , uid] = ensure(users, ['user', 'x', freeId(users), gid, '', '/home/user', '/bin/bash']);
  const qubes = ensure(groups, ['qubes', 'x', groups.some(([, , id]) => id === '98') ? freeId(groups) : '98', '']);
  qubes[3] = 'user';
  const names = new Set(users.map(([name]) => name));
  const members = (list = ''): string =>
    list
      .split(',')
      .filter((name) => names.has(name))
      .join(',');
  const write = (name: string, rows: unknown[][], mode?: number): void =>
    putFile(`${root}/etc/${name}`, rows.map((row) => `${row.join(':')}\n`).join(''), mode);
  write('passwd', users);
  write(
    'group',
    groups.map((row) => [...row.slice(0, 3), members(row[3])]),
  );
  write(
    'shadow',
    users.map(([name]) => [name, '*', 20_000, 0, 99_999, 7, '', '', '']),
    0o600,
  );
  write(
    'gshadow',
    groups.map(([name, , , list]) => [name, '*', '', members(list)]),
    0o600,
  );
  return { uid: Number(uid), gid: Number(gid), qubes: Number(qubes[2]) };
}
