import { printable, printableLine } from '../base/diagnostics/printable.ts';
import { counted } from '../base/diagnostics/wording.ts';
import { toValue, type Json } from '../base/python/data.ts';
import { str } from '../base/python/repr.ts';
import type { FileChange, RunView } from '../dom0/history/views.ts';
import type { UndoLine } from '../dom0/history/undo.ts';
import { commandText } from './command-text.ts';
import { formatDuration } from './duration.ts';
import { indented } from './messages.ts';

/** In local time. */
function timeText(iso: string): string {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');
}

function table(rows: readonly (readonly string[])[]): string[] {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]!.length))) ?? [];
  return rows.map((row) =>
    printableLine(
      row
        .map((cell, column) => cell.padEnd(widths[column]!))
        .join('  ')
        .trimEnd(),
    ),
  );
}

const resultText = ({ result, undone }: RunView): string => `${result}${undone ? ', undone' : ''}`;

export function runList(runs: readonly RunView[]): string[] {
  const rows = runs.map((run) => {
    const states = run.targets.flatMap((target) => target.states);
    const counts = [states.filter(({ changed }) => changed), states.filter(({ result }) => !result)];
    return [
      String(run.id),
      timeText(run.started),
      resultText(run),
      ...counts.map(({ length }) => String(length)),
      commandText(run.command),
    ];
  });
  return table([['ID', 'STARTED', 'RESULT', 'CHANGED', 'FAILED', 'COMMAND'], ...rows]);
}

function outline(data: unknown): string[] {
  if (data === null || typeof data !== 'object')
    return str(toValue(data as Json))
      .trimEnd()
      .split('\n');
  if (Array.isArray(data)) return data.flatMap(outline);
  return Object.entries(data).flatMap(([key, value]) => {
    const lines = outline(value);
    const isShort = lines.length === 1 && (value === null || typeof value !== 'object');
    return isShort ? `${key}: ${lines[0]}` : [`${key}:`, ...lines.map(indented)];
  });
}

function targetLines({ target, verdict, reason, states, errors, notes }: RunView['targets'][number]): string[] {
  const stateLines = states.flatMap(({ id, fn, result, comment, changes }) => [
    `${result ? 'changed' : 'failed '}  ${id} (${fn})`,
    ...[...(result ? [] : outline(comment)), ...outline(changes ?? {})].map((line) => `           ${line}`),
  ]);
  const details = [...stateLines, ...errors, ...notes.map((note) => `note: ${note}`)];
  return ['', `${target}: ${verdict.toUpperCase()}${reason ? ` (${reason})` : ''}`, ...details.map(indented)];
}

export function runDetails(run: RunView): string[] {
  const took = run.ended ? `, took ${formatDuration(Date.parse(run.ended) - Date.parse(run.started))}` : '';
  return [
    `Run ${run.id}: ${commandText(run.command)}`,
    `Started ${timeText(run.started)}${took}: ${resultText(run)}`,
    ...Object.entries(run.commits).map(([folder, commit]) => `Tree ${folder} at ${commit}`),
    ...run.errors,
    ...run.targets.flatMap(targetLines),
  ].map(printable);
}

export function fileChanges(changes: readonly FileChange[]): string[] {
  const rows = changes.map(({ run, started, target, id, fn, path, putBack }) => [
    ...[String(run), timeText(started), target, path, `${id} (${fn})${putBack ? ', put back' : ''}`],
  ]);
  return table([['ID', 'STARTED', 'TARGET', 'PATH', 'STATE'], ...rows]);
}

const HEADINGS: Readonly<Record<UndoLine['outcome'], string>> = {
  possible: 'To put back:',
  done: 'Put back:',
  kept: 'Left as it is:',
  refused: 'Refused:',
  irreversible: 'Cannot be undone:',
};

export function undoLines(lines: readonly UndoLine[]): string[] {
  return Object.entries(HEADINGS).flatMap(([outcome, heading]) => {
    const alike = lines.filter((line) => line.outcome === outcome);
    const text = ({ qube, what, why }: UndoLine): string =>
      `  ${qube}: ${printableLine(why ? `will not ${what}, as ${why}` : what)}`;
    return alike.length > 0 ? [heading, ...alike.map(text)] : [];
  });
}

export const prunedText = (count: number): string => `Removed the records of ${counted(count, 'run')}.`;
