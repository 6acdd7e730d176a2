import { withStockFormulas } from '../../authoring/preview/stock-formulas.ts';
import type { TrialListener } from '../../authoring/test/events.ts';
import { planTrials } from '../../authoring/test/plan.ts';
import { runTrial, type TrialSetup, type TrialResult } from '../../authoring/test/run-trial.ts';
import { withRootHere } from '../../authoring/test/set-up.ts';
import type { Trial } from '../../authoring/test/test-file.ts';
import { eventText, reasonOf, summaryOf, titleOf } from '../../authoring/test/text.ts';
import type { Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../../base/diagnostics/format.ts';
import { printable } from '../../base/diagnostics/printable.ts';
import type { Data } from '../../base/python/data.ts';
import { INTERRUPTED } from '../../dom0/report/result.ts';
import { isDom0Path } from '../../sandbox/folder/site.ts';
import { findSandbox } from '../../sandbox/layout.ts';
import { withThrowaway } from '../../sandbox/throwaway.ts';
import { paintFor } from '../../ui/colour.ts';
import { splitKeywords } from '../call-arguments.ts';
import { wantsColour } from '../colour.ts';
import { UsageError, type CommandLine } from '../command-line.ts';
import { catchInterrupts } from '../interrupts.ts';
import { setUp, type Setup } from '../set-up.ts';
import { findSite } from '../site.ts';

const COLOURS = { pass: 'green', fail: 'red', incomplete: 'yellow' } as const;

const withSandbox: TrialSetup['withSandbox'] = (fleet, use) =>
  withThrowaway(fleet, (box) => use({ ...box, hasOwn: isDom0Path, start: () => box.start(['test-trial']) }));

/** Under `--sandbox`, that sandbox's settings and roots are read from outside it, and it is never started. */
function setUpFor(line: CommandLine): Setup {
  const sandbox = line.value('sandbox');
  const setup = setUp(
    line,
    sandbox === undefined ? findSite() : findSite({ QCTL_FOLDER_ROOT: findSandbox(sandbox).folder }),
  );
  const namesRoots = sandbox !== undefined || line.has('config-dir') || line.has('file-root');
  return namesRoots ? setup : { ...setup, settings: withRootHere(setup.site, setup.settings) };
}

async function plan(line: CommandLine): Promise<[Setup, Trial[]]> {
  const { positional, keywords } = splitKeywords([...line.words.slice(1), ...line.tail]);
  if (keywords.keys().some((key) => key !== 'saltenv')) {
    throw new UsageError('test takes no KEY=VALUE but saltenv=', "A formula's test.yaml gives it a pillar.");
  }
  const names = positional.flatMap((word) => word.split(',')).filter((name) => name !== '');
  const setup = setUpFor(line);
  const stock = withStockFormulas(setup.site, setup.settings, line.values('stock-formulas'));
  const settings = stock.with({ saltenv: keywords.get('saltenv') });
  const trials = await planTrials(names, setup.site, settings, (diagnostic) => setup.messages.warn(diagnostic));
  return [{ ...setup, settings }, trials];
}

export function errorDocument(errors: readonly Diagnostic[]): Data {
  return { passed: false, tests: [], errors: errors.map(formatDiagnostic) };
}

export async function run(line: CommandLine): Promise<number> {
  const asJson = line.choice('out', ['json']) !== undefined;
  const [{ site, settings, messages }, trials] = await plan(line);
  const stream = asJson ? process.stderr : process.stdout;
  const paint = paintFor(wantsColour(line, stream));
  const listen: TrialListener = (event) => {
    if (event.type === 'warning') messages.warn(event.diagnostic);
    else if (event.type === 'log') messages.log(event.level, event.message);
    else stream.write(printable(eventText(event)));
  };

  const { stop, release } = catchInterrupts();
  const results: TrialResult[] = [];
  for (const trial of trials) {
    if (stop.aborted) break;
    const title = printable(titleOf(trial.formula.name, trial.variant));
    stream.write(`Testing ${title}\n`);
    const result = await runTrial(trial, { site, settings, stop, withSandbox }, listen);
    stream.write(`${title}: ${paint(COLOURS[result.verdict], result.verdict.toUpperCase())} (${reasonOf(result)})\n\n`);
    results.push(result);
  }
  release();
  const passed = !stop.aborted && results.every(({ verdict }) => verdict === 'pass');
  stream.write(`${printable(summaryOf(results, trials.length))}\n`);
  const document = { passed, tests: results, errors: stop.aborted ? ['interrupted'] : [] };
  if (asJson) process.stdout.write(`${JSON.stringify(document, undefined, 4)}\n`);
  return stop.aborted ? INTERRUPTED : Number(!passed);
}
