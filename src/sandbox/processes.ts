import fs from 'node:fs';
import { readIfThere } from './files.ts';

const allProcesses = (): number[] => fs.readdirSync('/proc').map(Number).filter(Number.isInteger);

const processesWhere = (file: string, matches: (text: string) => boolean): number[] =>
  allProcesses().filter((pid) => matches(readIfThere(`/proc/${pid}/${file}`)));

export function childrenOf(pid: number): number[] {
  return processesWhere('status', (text) => text.includes(`\nPPid:\t${pid}\n`));
}

/** The processes that were started with this `NAME=value` in their environment. */
export function processesWith(variable: string): number[] {
  return processesWhere('environ', (text) => text.split('\0').includes(variable));
}

/** The processes whose program lies in this folder. */
export function processesFrom(folder: string): number[] {
  return allProcesses().filter((pid) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/exe`).startsWith(`${folder}/`);
    } catch {
      return false;
    }
  });
}

export function sendSignal(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended already.
    }
  }
}
