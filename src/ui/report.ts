import { DOM0, type RunEvent, type RunResult, type TargetOutcome } from '../dom0/run/events.ts';
import type { Messages } from './messages.ts';
import { nameOf } from './output/document.ts';
import { errorMessages, formatText, type Format, type OutputOptions } from './output/format.ts';

export interface ReportOptions {
  /** What is being run, for the live view. */
  readonly title: string;
  /** The format that was asked for, if any. */
  readonly format: Format | undefined;
  readonly defaultFormat: Format;
  readonly hasQubes: boolean;
  /** Stdout is for something else, such as a disposable's command, unless it is a terminal. */
  readonly leavesStdout?: boolean;
  readonly output: OutputOptions;
  readonly showOutput: boolean;
  readonly asQubesctl: boolean;
  readonly messages: Messages;
  readonly stop: AbortSignal;
  readonly kill: AbortSignal;
  readonly interrupt: () => void;
}

/** Shows one run to the user. */
export interface Report {
  readonly onEvent: (event: RunEvent) => void;
  finish(result: RunResult): void;
  /** The run threw. The caller prints the error. */
  abandon(error: unknown): void;
}

/** A target's result as text, where the flags ask for it or it is the answer to the call. */
export function outputOf(outcome: TargetOutcome, options: ReportOptions): string {
  const { format = options.defaultFormat, defaultFormat, showOutput, asQubesctl, output } = options;
  const isAnswer = options.format !== undefined || defaultFormat !== 'highstate';
  const isDom0 = outcome.target === DOM0;
  if (outcome.verdict === 'skip' || !(isDom0 || showOutput || (isAnswer && !asQubesctl))) return '';
  const failed = outcome.verdict === 'error';
  if (!isDom0 && !showOutput && outcome.value === '') return '';
  // Only a state run has a place in its output for an error.
  if (errorMessages(outcome.value, failed) && (defaultFormat !== 'highstate' || !(isDom0 || showOutput))) return '';
  return formatText(
    format,
    { name: nameOf(outcome), value: outcome.value, failed, margin: isDom0 ? '' : '  ' },
    output,
  );
}

export function passOnMessage(event: RunEvent, messages: Messages): void {
  const qube = event.target === DOM0 ? undefined : event.target;
  if (event.type === 'warning') messages.warn(event.diagnostic, qube);
  else if (event.type === 'log') messages.log(event.level, event.message, qube);
  else if (event.type === 'state-started') messages.log('info', `running ${event.id} (${event.fn})`, qube);
}
