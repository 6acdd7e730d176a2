import { printable, printableLine } from '../base/diagnostics/printable.ts';
import { failureIn } from '../base/diagnostics/sections.ts';
import { firstFew } from '../base/diagnostics/wording.ts';
import { PyDict } from '../base/python/dict.ts';
import { NO_TOP, UNCHANGED } from '../dom0/report/verdict.ts';
import type { TargetOutcome } from '../dom0/run/events.ts';
import { NOT_RUN } from '../engine/context/state-report.ts';
import type { Colour, Paint } from './colour.ts';
import { errorMessages } from './output/format.ts';
import { stateResults, type ShownState } from './output/state-results.ts';

const COLOURS: Readonly<Record<TargetOutcome['verdict'], Colour>> = { ok: 'green', skip: 'dim', error: 'red' };
const FAILURES_SHOWN = 10;
const LINES_SHOWN = 12;

/** The one line that a qube ends with. */
export function verdictLine({ target, verdict, reason }: TargetOutcome, paint: Paint): string {
  const why = reason ?? (verdict === 'ok' ? undefined : 'no reason given');
  return `${target}: ${paint(COLOURS[verdict], verdict.toUpperCase())}${why ? ` (${printableLine(why)})` : ''}`;
}

/** The same in qubesctl's words, which scripts match. */
export function qubesctlLine({ target, verdict, reason, exitCode, logFile }: TargetOutcome): string {
  if (verdict === 'ok') return `${target}: OK`;
  if (verdict === 'skip')
    return `${target}: SKIP (${reason === NO_TOP || reason === UNCHANGED ? 'nothing to do' : reason})`;
  const why = logFile ? `exit code ${exitCode}, details in ${logFile}` : `exception ${printableLine(reason ?? '')}`;
  return `${target}: ERROR (${why})`;
}

function shortened(text: string): string {
  const lines = text.trim().split('\n');
  if (lines.length <= LINES_SHOWN) return lines.join('\n');
  return [...lines.slice(0, 2), '...', ...lines.slice(3 - LINES_SHOWN)].join('\n');
}

function listed(label: string, states: readonly ShownState[]): string[] {
  const ids = states.map(({ id }) => id);
  return states.length > 0 ? [printableLine(`${label}: ${firstFew(ids, FAILURES_SHOWN)}`)] : [];
}

const wasNotRun = ({ result, comment }: ShownState): boolean => result === false && comment.startsWith(NOT_RUN);

/** What was and was not applied, where an interrupt or the loss of the qube cut a run short. */
function accountOf(states: readonly ShownState[]): string[] {
  if (!states.some(wasNotRun)) return [];
  const applied = states.filter(({ result }) => result === true);
  return [...listed('Applied', applied), ...listed('Not applied', states.filter(wasNotRun))];
}

/** Why a target failed: its error messages, or each failed state with its comment. */
export function causesOf({ value, verdict, reason }: TargetOutcome): string[] {
  if (verdict !== 'error') return [];
  const messages = errorMessages(value, true);
  if (messages) return messages.filter((message) => message !== reason).map(printable);
  const states = stateResults(value) ?? [];
  const failures = states.filter((state) => state.result === false && !wasNotRun(state));
  const causes = failures.slice(0, FAILURES_SHOWN).map(({ id, fn, comment, changes }) => {
    const [status, stderr] = ['retcode', 'stderr'].map((key) => changes instanceof PyDict && changes.get(key));
    const how = typeof status === 'number' && status !== 0 ? ` (exit status ${status})` : '';
    const text = shortened(`${failureIn(comment)}${how}\n${typeof stderr === 'string' ? stderr : ''}`);
    return printable(`${printableLine(id)} (${fn}): ${text.replaceAll('\n', '\n  ')}`);
  });
  const more = failures.length - causes.length;
  return [...causes, ...(more > 0 ? [`and ${more} more`] : []), ...accountOf(states)];
}
