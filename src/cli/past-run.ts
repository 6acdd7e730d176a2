import { QctlError } from '../base/diagnostics/diagnostic.ts';
import type { PastRun } from '../dom0/history/entries.ts';
import type { HistoryStore } from '../dom0/history/store.ts';
import { UsageError } from './command-line.ts';

/** The run that a word names: `last`, or an id. */
export function pastRunFor(store: HistoryStore, word: string): PastRun {
  const hint = "'qctl history' lists the runs.";
  if (!/^(last|\d+)$/.test(word)) throw new UsageError(`'${word}' is neither 'last' nor the id of a run`, hint);
  const [past] = word === 'last' ? store.runs() : [store.read(Number(word))];
  if (past) return past;
  throw word === 'last'
    ? new QctlError('no run is recorded')
    : new QctlError(`there is no record of run ${word}`, { hint });
}

export const printLines = (lines: readonly string[]): void =>
  void process.stdout.write(lines.map((line) => `${line}\n`).join(''));

export const printJson = (data: unknown): void => printLines([JSON.stringify(data, undefined, 4)]);
