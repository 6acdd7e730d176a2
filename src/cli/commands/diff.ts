import { diff } from '../../authoring/diff/diff.ts';
import type { Differences } from '../../authoring/diff/differences.ts';
import { diffText } from '../../authoring/diff/text.ts';
import { escapedForJson, printable } from '../../base/diagnostics/printable.ts';
import { str } from '../../base/python/repr.ts';
import { DOM0, type RunEvent } from '../../dom0/run/events.ts';
import { passesOfCall } from '../../dom0/run/passes.ts';
import { Run } from '../../dom0/run/run.ts';
import { DRY_RUN, testArg } from '../../engine/context/dry-run.ts';
import { isTerminal, paintFor } from '../../ui/colour.ts';
import { passOnMessage } from '../../ui/report.ts';
import { splitKeywords } from '../call-arguments.ts';
import { wantsColour } from '../colour.ts';
import { UsageError, type CommandLine } from '../command-line.ts';
import { SELECTION_FLAGS } from '../flags.ts';
import { catchInterrupts } from '../interrupts.ts';
import { selectionFor } from '../selection.ts';
import { setUp } from '../set-up.ts';

function requestOf(line: CommandLine): Parameters<typeof diff>[1] {
  const { positional, keywords } = splitKeywords([...line.words.slice(1), ...line.tail]);
  const formulas = positional.flatMap((word) => word.split(',')).filter((name) => name !== '');
  if ([...keywords].some(([key, value]) => DRY_RUN.test(str(key)) && !testArg.read(value)))
    throw new UsageError('diff is always a dry run', 'To make the changes, use state.apply or provision.');
  if (formulas.length === 0 && line.has('then'))
    throw new UsageError('--then needs a formula', 'Write: qctl diff FORMULA --then SLS');
  const clash = line.has('dom0-only') && [...SELECTION_FLAGS, 'skip-dom0' as const].find((name) => line.has(name));
  if (clash) throw new UsageError(`--dom0-only and --${clash} cannot be used together`, 'Leave one of them out.');
  const scope = { selection: selectionFor(line), skipDom0: line.has('skip-dom0') };
  const { first, qubes } = passesOfCall({ fn: 'state.apply', args: [], keywords }, scope);
  if (formulas.length === 0 && !first && !qubes)
    throw new UsageError('without dom0 there is nothing to compare', 'Select qubes with --targets or --all.');
  return { ...scope, formulas, keywords, lastPass: line.list('then') };
}

/** As every document of targets, it has dom0 as `local`. The faults of the run as a whole are there too. */
function documentOf({ targets, errors }: Differences): Record<string, object> {
  const document = Object.fromEntries(targets.map(({ target, ...rest }) => [target === DOM0 ? 'local' : target, rest]));
  if (errors.length === 0) return document;
  return {
    ...document,
    local: { ...document.local, status: 'failed', errors: [...(document.local?.errors ?? []), ...errors] },
  };
}

export async function run(line: CommandLine): Promise<number> {
  const request = requestOf(line);
  const asJson = line.choice('out', ['json', 'txt']) === 'json';
  const { site, settings, messages } = setUp(line);
  const { stop, kill, release } = catchInterrupts();
  function onEvent(event: RunEvent): void {
    if (event.type === 'called' && isTerminal(process.stderr)) messages.notice(`comparing ${event.target}`);
    passOnMessage(event, messages);
  }
  const flags = { dom0Only: line.has('dom0-only'), keepGoing: line.has('keep-going') };
  const options = { site, settings, stop, kill, onEvent, ...flags };
  const differences = await Run.with(options, (run) => diff(run, request)).finally(release);
  process.stdout.write(
    asJson
      ? `${escapedForJson(JSON.stringify(documentOf(differences), undefined, 4))}\n`
      : diffText(differences, paintFor(wantsColour(line, process.stdout))),
  );
  for (const error of differences.errors) process.stderr.write(`${printable(error)}\n`);
  return differences.exitCode;
}
