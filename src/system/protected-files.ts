import type { Context } from '../engine/context/context.ts';
import { dropIns, readLines } from './config-file.ts';

const LISTS = '/etc/qubes/protected-files.d';

export const protectHint = (file: string): string => `list ${file} in a .conf file in ${LISTS}`;

/** A qube of any class takes its host name and time zone from dom0 as it starts, unless their file is protected. */
export async function isResetAtStart({ host, dom0 }: Context, file: string): Promise<boolean> {
  if (dom0) return false;
  const lists = await Promise.all((await dropIns(host, LISTS, '.conf')).map((list) => readLines(host, list)));
  return !lists.flat().includes(file);
}
