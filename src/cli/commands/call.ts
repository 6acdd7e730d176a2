import { runFleet } from '../../fleet/coordinator.ts';
import { DOM0 } from '../../fleet/run.ts';
import { builtInFunctions } from '../../minion/create-context.ts';
import { parseCall } from '../call-arguments.ts';
import { UsageError, type CommandLine } from '../command-line.ts';
import { DISPATCH_FLAGS, SELECTION_FLAGS } from '../flags.ts';
import { reportedRun } from '../reported-run.ts';
import { selectionFor, selectsQubes } from '../selection.ts';

/** What is amiss with the flags of a run that selects no qube. */
function slipWithoutQubes(line: CommandLine): string | undefined {
  if (line.has('skip-dom0')) return '--skip-dom0 leaves nothing to run on';
  if (line.list('exclude').includes(DOM0)) return '--exclude leaves nothing to run on';
  return line.has('exclude') ? '--exclude has no effect, as no qube is selected' : undefined;
}

export function run(line: CommandLine): Promise<number> {
  const [fn = '', ...words] = [...line.words, ...line.tail];
  const call = parseCall(fn, words);
  const selection = selectionFor(line);
  const [dom0Only, skipDom0, hasQubes] = [line.has('dom0-only'), line.has('skip-dom0'), selectsQubes(line)];
  const clash = dom0Only && [...SELECTION_FLAGS, 'skip-dom0' as const].find((name) => line.has(name));
  if (clash) throw new UsageError(`--dom0-only and --${clash} cannot be used together`, 'Leave one of them out.');

  const title = [fn, ...words.filter((word) => !word.includes('='))].join(' ');
  const defaultFormat = builtInFunctions.get(fn)?.outputter ?? 'nested';
  return reportedRun(line, { title, defaultFormat, hasQubes }, async ({ options, messages, finish }) => {
    for (const name of [...DISPATCH_FLAGS, 'skip-top-check' as const]) {
      if (dom0Only && line.has(name))
        messages.warn({ message: `--${name} is for qubes, and has no effect with --dom0-only` });
    }
    const message = (!hasQubes || selection.targets?.every((name) => name === DOM0)) && slipWithoutQubes(line);
    if (message) messages.warn({ message, hint: 'Select qubes with --targets or --all.' });
    return finish(await runFleet({ ...options, call, selection, skipDom0, dom0Only }));
  });
}
