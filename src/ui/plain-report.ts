import { diagnosticsOf } from '../base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../base/diagnostics/format.ts';
import { printable } from '../base/diagnostics/printable.ts';
import { PyDict } from '../base/python/dict.ts';
import { DOM0, type TargetOutcome } from '../dom0/run/events.ts';
import { indented } from './messages.ts';
import { documentOf } from './output/document.ts';
import { formatDocument, isDocument } from './output/format.ts';
import { outputOf, passOnMessage, type Report, type ReportOptions } from './report.ts';
import { causesOf, qubesctlLine, verdictLine } from './verdict.ts';

/** Lines as the targets end, with no escapes but colours. With a document, all else goes to stderr. */
export function plainReport(options: ReportOptions): Report {
  const { format = options.defaultFormat, messages, output, asQubesctl, showOutput } = options;
  const document = isDocument(format) ? format : undefined;
  const print = (text: string): void =>
    void (document || options.leavesStdout ? process.stderr : process.stdout).write(text);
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
    if (outcome.verdict === 'error' && outcome.logFile && !asQubesctl) explain(indented(`Log: ${outcome.logFile}`));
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
