import { formatDiagnostic } from '../base/diagnostics/format.ts';
import { toPlain, type Json } from '../base/python/data.ts';
import type { RunEvent, RunResult, TargetOutcome } from '../dom0/run/events.ts';
import { stateResults } from '../ui/output/state-results.ts';

export interface StateResult {
  readonly id: string;
  readonly name: string;
  /** Such as `file.managed`. */
  readonly fn: string;
  /** `null` for a change that a dry run would make. */
  readonly result: boolean | null;
  readonly changes: Json;
  readonly comment: string;
  readonly durationMs: number;
}

export interface TargetResult {
  /** The qube's name, or `dom0`. */
  readonly target: string;
  readonly verdict: 'ok' | 'skip' | 'error';
  readonly reason: string | undefined;
  /** In the order in which they ran. */
  readonly states: readonly StateResult[];
  /** What `--out=json` prints for it. */
  readonly value: Json;
  /** What Qubes would silently undo, and the like. */
  readonly notes: readonly string[];
}

export interface Result {
  /** True only if everything that was asked for succeeded. */
  readonly ok: boolean;
  /** In order of completion. */
  readonly targets: readonly TargetResult[];
  /** Faults of the run as a whole. */
  readonly errors: readonly string[];
}

export type ProgressEvent = { readonly target: string } & (
  | { readonly type: 'phase'; readonly phase: 'waiting' | 'starting' | 'rendering' | 'applying' | 'halting' }
  | { readonly type: 'planned'; readonly total: number }
  | { readonly type: 'state-started'; readonly id: string; readonly fn: string }
  | {
      readonly type: 'state-ended';
      readonly id: string;
      readonly fn: string;
      readonly result: boolean | null;
      readonly changed: boolean;
    }
  | { readonly type: 'output'; readonly line: string }
  | { readonly type: 'warning'; readonly message: string }
  | { readonly type: 'done'; readonly result: TargetResult }
);

function targetResult({ target, verdict, reason, value, notes }: TargetOutcome): TargetResult {
  const states = (stateResults(value) ?? []).map(({ id, name, fn, result, changes, comment, durationMs }) => {
    return { id, name, fn, result, changes: toPlain(changes), comment, durationMs };
  });
  return { target, verdict, reason, states, value: toPlain(value), notes };
}

/** @internal */
export function publicResult({ outcomes, errors, exitCode }: RunResult): Result {
  return { ok: exitCode === 0, targets: outcomes.map(targetResult), errors };
}

/** @internal */
export function publicEvent(event: RunEvent): ProgressEvent | undefined {
  const { target } = event;
  switch (event.type) {
    case 'queued':
    case 'called':
    case 'log':
      return undefined;
    case 'state-ended': {
      const { id, fn, result, changed } = event.state;
      return { target, type: event.type, id, fn, result, changed };
    }
    case 'warning':
      return { target, type: event.type, message: formatDiagnostic(event.diagnostic) };
    case 'done':
      return { target, type: event.type, result: targetResult(event.outcome) };
    default:
      return event;
  }
}
