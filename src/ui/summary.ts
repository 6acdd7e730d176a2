import { printable, printableLine } from '../base/diagnostics/printable.ts';
import type { Phase, TargetOutcome } from '../dom0/run/events.ts';
import type { Paint } from './colour.ts';
import { formatDuration } from './duration.ts';
import { indented } from './messages.ts';
import { stateResults } from './output/state-results.ts';
import { causesOf, verdictLine } from './verdict.ts';

const SLOWEST_SHOWN = 3;
const SKIPPED_NAMED = 8;
const PHASES: readonly Phase[] = ['waiting', 'starting', 'rendering', 'applying', 'halting'];

function targetLines(outcome: TargetOutcome, paint: Paint): string[] {
  const log = outcome.verdict === 'error' && outcome.logFile ? [`Log: ${outcome.logFile}`] : [];
  const notes = outcome.notes.map((note) => `note: ${printable(note)}`);
  return [verdictLine(outcome, paint), ...[...causesOf(outcome), ...log, ...notes].map(indented)];
}

/** Many qubes that are skipped for one reason would push all else off the screen. */
function skippedLines(skipped: readonly TargetOutcome[], paint: Paint): string[] {
  return [...new Set(skipped.map(({ reason }) => reason))].flatMap((reason) => {
    const alike = skipped.filter((outcome) => outcome.reason === reason);
    const shown = alike.length > SKIPPED_NAMED ? [{ ...alike[0]!, target: `${alike.length} qubes` }] : alike;
    return shown.map((outcome) => verdictLine(outcome, paint));
  });
}

function slowestLines(outcomes: readonly TargetOutcome[]): string[] {
  const states = outcomes.flatMap(({ target, value }) =>
    (stateResults(value) ?? []).map((state) => ({ ...state, target })),
  );
  const slowest = states.sort((a, b) => b.durationMs - a.durationMs).slice(0, SLOWEST_SHOWN);
  const rows = slowest.map(
    ({ durationMs, target, id, fn }) =>
      `${formatDuration(durationMs).padStart(8)}  ${target}: ${printableLine(id)} (${fn})`,
  );
  return rows.length > 0 ? ['Slowest states:', ...rows.map(printableLine)] : [];
}

function phaseLines(outcomes: readonly TargetOutcome[]): string[] {
  const total = (phase: Phase): number => outcomes.reduce((sum, { phaseMs }) => sum + (phaseMs[phase] ?? 0), 0);
  const times = PHASES.filter((phase) => total(phase) > 0).map((phase) => `${phase} ${formatDuration(total(phase))}`);
  return times.length > 0 ? ['Time in each phase, summed over the targets:', `  ${times.join(', ')}`] : [];
}

/** What stays in the scrollback after the live view. Failures come last, where the eye is. */
export function summaryOf(outcomes: readonly TargetOutcome[], elapsedMs: number, paint: Paint): string {
  const having = (verdict: TargetOutcome['verdict']): TargetOutcome[] =>
    outcomes.filter((one) => one.verdict === verdict);
  const [ok, skipped, failed] = [having('ok'), having('skip'), having('error')];
  const blocks = [
    [...slowestLines(outcomes), ...phaseLines(outcomes)],
    [...skippedLines(skipped, paint), ...[...ok, ...failed].flatMap((outcome) => targetLines(outcome, paint))],
    [
      paint(
        failed.length > 0 ? 'red' : 'green',
        `${ok.length} OK, ${skipped.length} skipped, ${failed.length} failed in ${formatDuration(elapsedMs)}`,
      ),
    ],
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? [`\n${lines.join('\n')}\n`] : [])).join('');
}
