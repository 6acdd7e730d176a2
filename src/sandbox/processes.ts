import fs from 'node:fs';
import { readIfThere } from './files.ts';

function processesWhere(file: string, matches: (text: string) => boolean): number[] {
  const pids = fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.filter((pid) => matches(readIfThere(`/proc/${pid}/${file}`))).map(Number);
}

export function childrenOf(pid: number): number[] {
  return processesWhere('status', (text) => text.includes(`\nPPid:\t${pid}\n`));
}

/** The processes that were started with this `NAME=value` in their environment. */
export function processesWith(variable: string): number[] {
  return processesWhere('environ', (text) => text.split('\0').includes(variable));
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
