import type { Paint } from '../colour.ts';
import type { ShownState } from './state-results.ts';

const NAME_WIDTH = 60;

/** A table of how long each state took, the slowest last. */
export function profileLines(states: readonly ShownState[], paint: Paint): string[] {
  const labels = ['name', 'mod.fun', 'duration (ms)'];
  const rows = states
    .toSorted((a, b) => a.durationMs - b.durationMs)
    .map(({ name, fn, durationMs }) => [
      (name.length > NAME_WIDTH ? `${name.slice(0, NAME_WIDTH - 3)}...` : name).replaceAll('\n', ' '),
      fn,
      durationMs.toFixed(4).padStart('duration (ms)'.length),
    ]);
  const widths = labels.map((label, i) => rows.reduce((most, row) => Math.max(most, row[i]!.length), label.length));
  const format = (cells: string[]): string => `    | ${cells.map((cell, i) => cell.padEnd(widths[i]!)).join(' | ')} |`;
  const rule = paint('cyan', `    ${'-'.repeat(format(labels).length - 4)}`);
  return [rule, paint('cyan', format(labels)), rule, ...rows.map((row) => paint('green', format(row))), rule];
}
