import path from 'node:path';
import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../../base/diagnostics/format.ts';
import type { Data } from '../../base/python/data.ts';
import { fnmatch } from '../../base/python/fnmatch.ts';
import { HistoryStore } from '../../dom0/history/store.ts';
import { changesTo, viewOf } from '../../dom0/history/views.ts';
import { fileChanges, prunedText, runDetails, runList } from '../../ui/history.ts';
import { UsageError, type CommandLine } from '../command-line.ts';
import { pastRunFor, printJson, printLines } from '../past-run.ts';
import { selectionFor } from '../selection.ts';
import { setUp } from '../set-up.ts';

export const KEPT_BY_PRUNE = 10;

export const errorDocument = (errors: readonly Diagnostic[]): Data => ({ errors: errors.map(formatDiagnostic) });

function wantedBy(line: CommandLine): (target: string) => boolean {
  const { targets } = selectionFor(line);
  const special = targets?.find((word) => word.startsWith('@'));
  if (special) throw new UsageError(`history cannot select by ${special}`, 'Give names or globs.');
  return (target) => targets?.some((word) => fnmatch(target, word)) ?? true;
}

export function run(line: CommandLine): Promise<number> {
  const [which, ...rest] = [...line.words.slice(1), ...line.tail];
  const asJson = line.choice('out', ['json', 'txt']) === 'json';
  const [store, isWanted, file] = [new HistoryStore(setUp(line)), wantedBy(line), line.value('file')];
  const show = (data: unknown, lines: readonly string[]): void => (asJson ? printJson(data) : printLines(lines));
  if (rest.length > Number(which === 'prune')) throw new UsageError(`history does not take '${rest.at(-1)}'`);
  if (file === '') throw new UsageError('--file names no file');

  if (which === 'prune') {
    const [keep = String(KEPT_BY_PRUNE)] = rest;
    if (!/^\d+$/.test(keep)) throw new UsageError(`'${keep}' is no number of runs to keep`);
    if (file || line.has('targets')) throw new UsageError('prune removes whole runs, and takes no --file or --targets');
    const removed = store.prune(Number(keep));
    show({ removed }, [prunedText(removed)]);
  } else if (file !== undefined) {
    const runs = which === undefined ? [...store.runs()].reverse() : [pastRunFor(store, which)];
    const changes = runs.flatMap((past) => changesTo(path.resolve(file), past, isWanted));
    show(changes, changes.length > 0 ? fileChanges(changes) : [`No recorded run has changed ${path.resolve(file)}.`]);
  } else if (which === undefined) {
    const all = [...store.runs()].reverse().map((past) => viewOf(past, isWanted));
    const runs = all.filter(({ targets }) => targets.length > 0 || !line.has('targets'));
    show(runs, runs.length > 0 ? runList(runs) : [`No run is recorded${all.length > 0 ? ' for those targets' : ''}.`]);
  } else {
    const view = viewOf(pastRunFor(store, which), isWanted);
    const none = view.targets.length === 0 && line.has('targets') ? ['', 'It had none of those targets.'] : [];
    show(view, [...runDetails(view), ...none]);
  }
  return Promise.resolve(0);
}
