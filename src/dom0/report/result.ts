import type { RunResult, RunOptions, TargetOutcome } from '../run/events.ts';

export const INTERRUPTED = 130;

/** What a run has come to so far. */
export interface Tally {
  readonly outcomes: TargetOutcome[];
  readonly errors: string[];
}

/** The exit code is the highest of the targets', as qubesctl's is, and never 0 after a fault or an interrupt. */
export function resultOf({ outcomes, errors }: Tally, { stop }: RunOptions): RunResult {
  const highest = outcomes.reduce((code, outcome) => Math.max(code, outcome.exitCode), errors.length > 0 ? 1 : 0);
  return { outcomes, errors, exitCode: stop.aborted ? INTERRUPTED : highest };
}

/** qubesctl's words and status, whatever went wrong in dom0. */
export function afterDom0Failed({ outcomes }: Tally, { stop }: RunOptions): RunResult {
  return { outcomes, errors: ['DOM0 configuration failed, not continuing'], exitCode: stop.aborted ? INTERRUPTED : 1 };
}
