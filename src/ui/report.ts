import { diagnosticsOf } from '../diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../diagnostics/format.ts';
import { printable } from '../diagnostics/printable.ts';
import { DOM0, type FleetEvent, type FleetResult, type TargetOutcome } from '../fleet/run.ts';
import { PyDict } from '../render/python/dict.ts';
import type { Value } from '../render/python/value.ts';
import { isTerminal } from './colour.ts';
import { indented, type Messages } from './messages.ts';
import {
  errorMessages,
  formatDocument,
  formatText,
  isDocument,
  type Format,
  type OutputOptions,
} from './output/format.ts';
import { causesOf, qubesctlLine, verdictLine } from './verdict.ts';

export interface ReportOptions {
  /** What is being run, for the live view. */
  readonly title: string;
  /** The format that was asked for, if any. */
  readonly format: Format | undefined;
  readonly defaultFormat: Format;
  readonly hasQubes: boolean;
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
  readonly onEvent: (event: FleetEvent) => void;
  finish(result: FleetResult): Promise<void> | void;
  /** The run threw. The caller prints the error. */
  abandon(error: unknown): Promise<void> | void;
}

const nameOf = ({ target }: TargetOutcome): string => (target === DOM0 ? 'local' : target);

/** A target's result as text, where the flags ask for it or it is the answer to the call. */
export function outputOf(outcome: TargetOutcome, options: ReportOptions): string {
  const { format = options.defaultFormat, defaultFormat, showOutput, asQubesctl, output } = options;
  const isAnswer = options.format !== undefined || defaultFormat !== 'highstate';
  const isDom0 = outcome.target === DOM0;
  if (outcome.verdict === 'skip' || !(isDom0 || showOutput || (isAnswer && !asQubesctl))) return '';
  const failed = outcome.verdict === 'error';
  // Only a state run has a place in its output for an error.
  if (errorMessages(outcome.value, failed) && (defaultFormat !== 'highstate' || !(isDom0 || showOutput))) return '';
  return formatText(
    format,
    { name: nameOf(outcome), value: outcome.value, failed, margin: isDom0 ? '' : '  ' },
    output,
  );
}

export function passOnMessage(event: FleetEvent, messages: Messages): void {
  const qube = event.target === DOM0 ? undefined : event.target;
  if (event.type === 'warning') messages.warn(event.diagnostic, qube);
  else if (event.type === 'log') messages.log(event.level, event.message, qube);
  else if (event.type === 'state-started') messages.log('info', `running ${event.id} (${event.fn})`, qube);
}

/** A provision runs in dom0 twice, and both passes belong under its one key. */
function documentOf(outcomes: readonly TargetOutcome[]): PyDict {
  const targets = new PyDict();
  for (const outcome of outcomes) {
    const earlier = targets.get(nameOf(outcome));
    targets.set(nameOf(outcome), earlier === undefined ? outcome.value : joinPasses(earlier, outcome.value));
  }
  return targets;
}

function joinPasses(first: Value, second: Value): Value {
  if (!(first instanceof PyDict && second instanceof PyDict)) return second;
  const joined = first.copy();
  for (const [key, state] of second) {
    const number = state instanceof PyDict ? state.get('__run_num__') : undefined;
    const renumber = state instanceof PyDict && typeof number === 'number';
    joined.set(key, renumber ? state.copy().set('__run_num__', first.size + number) : state);
  }
  return joined;
}

/** Lines as the targets end, with no escapes but colours. With a document, all else goes to stderr. */
function plainReport(options: ReportOptions): Report {
  const { format = options.defaultFormat, messages, output, asQubesctl, showOutput } = options;
  const document = isDocument(format) ? format : undefined;
  const print = (text: string): void => void (document ? process.stderr : process.stdout).write(text);
  const explain = (text: string): void => void process.stderr.write(`${text}\n`);
  options.stop.addEventListener('abort', () =>
    explain('qctl: stopping once the running states end; interrupt again to stop now'),
  );

  function ended(outcome: TargetOutcome): void {
    const text = document ? '' : outputOf(outcome, options);
    const isDom0 = outcome.target === DOM0;
    print(text);
    if (!isDom0 && !(asQubesctl && showOutput && text)) {
      print(`${asQubesctl ? qubesctlLine(outcome) : verdictLine(outcome, output.paint)}\n`);
    }
    if (!text) for (const cause of causesOf(outcome)) explain(isDom0 ? `qctl: ${cause}` : indented(cause));
    for (const note of outcome.notes) explain(indented(`note: ${printable(note)}`));
  }

  return {
    onEvent: (event) => (event.type === 'done' ? ended(event.outcome) : passOnMessage(event, messages)),
    finish({ outcomes, errors }) {
      if (document) process.stdout.write(formatDocument(document, documentOf(outcomes), output));
      for (const error of errors) explain(printable(error));
    },
    abandon(error) {
      const failure = new PyDict([['local', diagnosticsOf(error).map(formatDiagnostic)]]);
      if (document) process.stdout.write(formatDocument(document, failure, output));
    },
  };
}

export async function openReport(options: ReportOptions): Promise<Report> {
  void isTerminal;
  return Promise.resolve(plainReport(options));
}
