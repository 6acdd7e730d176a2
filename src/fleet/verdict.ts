import type { Call } from '../context/call.ts';
import { failureIn } from '../diagnostics/sections.ts';
import type { CallResult } from '../minion/run-call.ts';
import { reportedStates, type ReportedState } from '../transport/report.ts';
import { appliesStates } from './calls.ts';
import type { TargetOutcome } from './run.ts';

export type Verdict = Pick<TargetOutcome, 'verdict' | 'reason' | 'exitCode'>;

export const NO_TOP = 'no top file matches it';
const FAILED_STATE = 2;
/** How the runner begins the comment of each state that an interrupt or a lost host kept from running. */
export const NOT_RUN = 'not run: ';

const error = (reason: string, exitCode: number): Verdict => ({ verdict: 'error', reason, exitCode });
const count = (states: number): string => `${states} ${states === 1 ? 'state' : 'states'}`;

/** Salt reports a target that no top matches as one failed state of this name. */
export function matchedNoTop({ value }: CallResult): boolean {
  const states = reportedStates(value);
  return states?.length === 1 && states[0]?.fn === 'no.None';
}

function summary(states: readonly ReportedState[]): string {
  const pending = states.filter(({ result }) => result === null).length;
  const changed = pending > 0 ? `${pending} would change` : `${states.filter((state) => state.changed).length} changed`;
  return `${count(states.length)}, ${changed}`;
}

function whyFailed(first: ReportedState, failed: readonly ReportedState[], total: number): string {
  const cause = ({ comment }: ReportedState): string => failureIn(comment).split(/\r?\n/, 1)[0] ?? '';
  const notRun = failed.filter(({ comment }) => comment.startsWith(NOT_RUN));
  if (notRun[0]) return `${cause(notRun[0]).slice(NOT_RUN.length)}; ${notRun.length} of ${count(total)} not run`;
  return `${failed.length} of ${count(total)} failed; ${first.id}: ${cause(first)}`;
}

/** Believes an exit code of 0 only where the report bears it out. `planned` is how many states the run announced. */
export function judge(call: Call, result: CallResult, planned = 0): Verdict {
  const { exitCode } = result;
  if (result.error !== undefined) return error(result.error, exitCode || 1);
  if (!appliesStates(call)) {
    return exitCode === 0 ? { verdict: 'ok', exitCode } : error(`${call.fn} ended with status ${exitCode}`, exitCode);
  }
  const states = reportedStates(result.value);
  if (!states)
    return error(exitCode === 0 ? 'the result is no report of states' : 'no state could be run', exitCode || 1);
  if (matchedNoTop(result)) return error(NO_TOP, exitCode || FAILED_STATE);
  const total = Math.max(planned, states.length);
  const failed = states.filter((state) => state.result === false);
  if (failed[0]) return error(whyFailed(failed[0], failed, total), exitCode || FAILED_STATE);
  if (states.length < total) return error(`only ${states.length} of ${count(total)} ran`, exitCode || FAILED_STATE);
  if (exitCode !== 0) return error(`${call.fn} ended with status ${exitCode}`, exitCode);
  return { verdict: 'ok', reason: summary(states), exitCode };
}
