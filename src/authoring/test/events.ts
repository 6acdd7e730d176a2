import type { Diagnostic, SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { escapedForJson } from '../../base/diagnostics/printable.ts';
import type { LogLevel } from '../../engine/context/events.ts';

export type Pass = 'required' | 'first' | 'second';

/** How one target came out of one pass. */
export interface Applied {
  readonly pass: Pass;
  readonly target: string;
  readonly verdict: 'ok' | 'skip' | 'error';
  readonly reason?: string;
}

/** A reason why a trial did not pass. */
export interface Problem {
  /** `not-run` is what plain folders could not run. */
  readonly kind: 'error' | 'failed' | 'changed' | 'expectation' | 'not-run';
  readonly message: string;
  readonly target?: string;
  /** The ID of the state. */
  readonly state?: string;
  readonly location?: SourceLocation;
  readonly wanted?: string;
  readonly found?: string;
  /** A state's comment and changes, or what to do next. */
  readonly detail?: string;
}

/** What a trial tells as it goes, from its sandbox's dom0. Secrets are masked. */
export type TrialEvent =
  | { readonly type: 'applied'; readonly applied: Applied }
  | { readonly type: 'problem'; readonly problem: Problem }
  | { readonly type: 'met' }
  | { readonly type: 'note'; readonly note: string }
  | { readonly type: 'warning'; readonly diagnostic: Diagnostic }
  | { readonly type: 'log'; readonly level: LogLevel; readonly message: string }
  | { readonly type: 'end' };

export type TrialListener = (event: TrialEvent) => void;

/** A tree's own code may print too, so each event's line starts with this. */
const MARK = '\x1e';

/** Escaped, since newer versions of Node end a line at U+2028 too. */
export const eventLine = (event: TrialEvent): string => `\n${MARK}${escapedForJson(JSON.stringify(event))}\n`;

export function eventOf(line: string): TrialEvent | undefined {
  return line.startsWith(MARK) ? (JSON.parse(line.slice(MARK.length)) as TrialEvent) : undefined;
}
