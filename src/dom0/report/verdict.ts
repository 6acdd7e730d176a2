import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { failureIn } from '../../base/diagnostics/sections.ts';
import { counted } from '../../base/diagnostics/wording.ts';
import { PyDict } from '../../base/python/dict.ts';
import type { Call } from '../../engine/context/call.ts';
import { NOT_RUN, STATE_FAILED } from '../../engine/context/state-report.ts';
import type { CallResult } from '../../minion/run-call.ts';
import { reportsStates } from '../run/calls.ts';
import type { TargetOutcome } from '../run/events.ts';
import { reportedStates, type ReportedState } from './reported-states.ts';

export type Verdict = Pick<TargetOutcome, 'verdict' | 'reason' | 'exitCode'>;

/** Begins the reason of a qube whose template failed. */
export const HELD_BACK = 'held back';
export const UNCHANGED = 'nothing has changed since its last run';
export const NO_TOP = 'no top file matches it';

/** An interrupt came before anything was applied to the target. */
export class NotStartedError extends QctlError {
  constructor() {
    super('interrupted; nothing was applied');
  }
}

/** It was skipped only because dom0 failed, or because the run was interrupted. */
export const wasNotReached = ({ verdict, reason = '' }: Verdict): boolean =>
  verdict === 'skip' && /^(not started|interrupted)\b/.test(reason);

const error = (reason: string, exitCode: number): Verdict => ({ verdict: 'error', reason, exitCode });

/** Salt reports a target that no top matches as one failed state of this name. */
export function matchedNoTop({ value }: CallResult): boolean {
  return value instanceof PyDict && value.size === 1 && reportedStates(value)?.[0]?.fn === 'no.None';
}

function summary(states: readonly ReportedState[]): string {
  const pending = states.filter(({ result }) => result === null).length;
  const changed = pending > 0 ? `${pending} would change` : `${states.filter((state) => state.changed).length} changed`;
  return `${counted(states.length, 'state')}, ${changed}`;
}

function whyFailed(first: ReportedState, failed: readonly ReportedState[], total: number): string {
  const cause = ({ comment }: ReportedState): string =>
    failureIn(comment)
      .trim()
      .replace(/([.:;,]?)\s*\n\s*/g, (_, mark: string) => `${mark || ';'} `);
  const notRun = failed.filter(({ comment }) => comment.startsWith(NOT_RUN));
  if (notRun[0])
    return `${cause(notRun[0]).slice(NOT_RUN.length)}; ${notRun.length} of ${counted(total, 'state')} not run`;
  return `${failed.length} of ${counted(total, 'state')} failed; ${first.id}: ${cause(first)}`;
}

function judgeCall(call: Call, result: CallResult, planned: number): Verdict {
  const { exitCode } = result;
  if (result.error !== undefined) return error(result.error, exitCode || 1);
  if (!reportsStates(call)) {
    return exitCode === 0 ? { verdict: 'ok', exitCode } : error(`${call.fn} ended with status ${exitCode}`, exitCode);
  }
  const states = reportedStates(result.value);
  if (!states)
    return error(exitCode === 0 ? 'the result is no report of states' : 'no state could be run', exitCode || 1);
  if (matchedNoTop(result)) return error(NO_TOP, exitCode || STATE_FAILED);
  const total = Math.max(planned, states.length);
  const failed = states.filter((state) => state.result === false);
  if (failed[0]) return error(whyFailed(failed[0], failed, total), exitCode || STATE_FAILED);
  if (states.length < total)
    return error(`only ${states.length} of ${counted(total, 'state')} ran`, exitCode || STATE_FAILED);
  if (exitCode !== 0) return error(`${call.fn} ended with status ${exitCode}`, exitCode);
  return { verdict: 'ok', reason: summary(states), exitCode };
}

/**
 * Believes an exit code of 0 only where the report bears it out. `planned` is how many states the run announced.
 * `faults` are those of cleaning up, and fail a target whose call succeeded.
 */
export function judge(call: Call, result: CallResult, planned = 0, [fault]: readonly string[] = []): Verdict {
  const verdict = judgeCall(call, result, planned);
  return fault === undefined || verdict.verdict === 'error' ? verdict : error(fault, 1);
}
