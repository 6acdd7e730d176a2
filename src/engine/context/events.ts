import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';

export const LOG_LEVELS = ['trace', 'debug', 'info', 'warning', 'error', 'critical'] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

/** A state that has ended. `result` is null for a change that a dry run would make. */
export interface StateSummary {
  readonly id: string;
  /** Such as `file.managed`. */
  readonly fn: string;
  readonly result: boolean | null;
  readonly changed: boolean;
  readonly comment: string;
  readonly durationMs: number;
  /** The path that it acts on, where its arguments tell. */
  readonly place?: string;
}

/** What happens while one target runs one call. Plain data, so that it can cross from a worker. */
export type TargetEvent =
  | { readonly type: 'warning'; readonly diagnostic: Diagnostic }
  | { readonly type: 'log'; readonly level: LogLevel; readonly message: string }
  | { readonly type: 'planned'; readonly total: number }
  | { readonly type: 'state-started'; readonly id: string; readonly fn: string }
  | { readonly type: 'state-ended'; readonly state: StateSummary }
  | { readonly type: 'output'; readonly line: string };

export type Emit = (event: TargetEvent) => void;
