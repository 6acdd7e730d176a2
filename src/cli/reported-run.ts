import path from 'node:path';
import type { RunResult, RunOptions } from '../dom0/run/events.ts';
import type { Call } from '../engine/context/call.ts';
import { isTerminal, paintFor } from '../ui/colour.ts';
import { FORMATS, isDocument, type Format } from '../ui/output/format.ts';
import { plainReport } from '../ui/plain-report.ts';
import type { Report, ReportOptions } from '../ui/report.ts';
import { wantsColour } from './colour.ts';
import { UsageError, type CommandLine } from './command-line.ts';
import { leaveOutErrorDocument } from './error-document.ts';
import { catchInterrupts } from './interrupts.ts';
import { retryCommand } from './retry-command.ts';
import { setUp, type Setup } from './set-up.ts';
import { withUnreachedTargets } from './unreached-targets.ts';

function formatFor(line: CommandLine, { settings }: Setup): Format | undefined {
  const configured = settings.string('output');
  const format = line.choice('out', FORMATS) ?? FORMATS.find((name) => name === configured);
  if (format || configured === undefined) return format;
  throw new UsageError(`the setting output cannot be '${configured}'`, `Use one of: ${FORMATS.join(', ')}.`);
}

async function openReport(options: ReportOptions): Promise<Report> {
  const forPrograms = options.asQubesctl || isDocument(options.format ?? 'nested');
  if (forPrograms || !isTerminal(process.stdout)) return plainReport(options);
  const { lateReport, liveReport } = await import('../ui/live-report.ts');
  return (options.hasQubes ? liveReport : lateReport)(options);
}

/** What a command tells the report of its run. */
export type RunKind = Pick<ReportOptions, 'title' | 'defaultFormat' | 'hasQubes' | 'leavesStdout'>;

export interface Running extends Setup {
  readonly options: RunOptions;
  /** Ends the report with this result, and gives its exit status. */
  readonly finish: (result: RunResult) => number;
  /** The same for a run of this call, and then what `--apply-to-sys` asks. */
  readonly finishCall: (call: Call, result: RunResult) => Promise<number>;
}

/** Runs something that configures targets: shows its events and passes interrupts on. Resolves to the exit status. */
export async function reportedRun(
  line: CommandLine,
  kind: RunKind,
  run: (running: Running) => Promise<number>,
  setup: Setup = setUp(line),
): Promise<number> {
  const { site, settings, messages } = setup;
  const applyToSys = line.has('apply-to-sys');
  if (applyToSys && !kind.hasQubes)
    throw new UsageError(
      '--apply-to-sys needs a run in templates',
      'Select some, as with --templates, and leave out --plan.',
    );
  const format = formatFor(line, setup);
  const indent = line.integer('out-indent', -1, 16);
  const { stop, kill, interrupt, release } = catchInterrupts();
  const stream = kind.leavesStdout ? process.stderr : process.stdout;
  const colour = wantsColour(line, stream);
  const report = await openReport({
    ...kind,
    format,
    output: { settings, indent, colour, paint: paintFor(colour) },
    showOutput: line.has('show-output'),
    asQubesctl: path.basename(process.argv[1] ?? '') === 'qubesctl',
    messages,
    stop,
    kill,
    interrupt,
  });
  const [keepGoing, skipTopCheck] = [line.has('keep-going'), line.has('skip-top-check')];
  const commandLine = line.without('sandbox');
  const options = {
    site,
    settings,
    commandLine,
    rollback: line.has('rollback'),
    keepGoing,
    skipTopCheck,
    changedOnly: line.has('changed'),
    stop,
    kill,
    onEvent: report.onEvent,
  };
  let finished = false;
  const finish = (result: RunResult): number => {
    finished = true;
    report.finish(format && isDocument(format) ? withUnreachedTargets(result, line) : result);
    const retry = retryCommand(line, result);
    if (retry) messages.notice(`to try again where it did not succeed: ${retry}`);
    return result.exitCode;
  };
  async function finishCall(call: Call, result: RunResult): Promise<number> {
    const status = finish(result);
    if (!applyToSys || stop.aborted) return status;
    // Only now is the terminal free for a question.
    return Math.max(status, await (await import('./apply-to-sys.ts')).applyToSys(line, setup, call, result));
  }
  try {
    return await run({ ...setup, options: { ...options, applyToSys }, finish, finishCall });
  } catch (error) {
    if (!finished) report.abandon(error);
    leaveOutErrorDocument();
    throw error;
  } finally {
    release();
  }
}
