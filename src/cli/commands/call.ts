import { builtInFunctions } from '../../dom0/modules/catalogues.ts';
import { asksForDryRun, effectOf, appliesStates } from '../../dom0/run/calls.ts';
import { DOM0 } from '../../dom0/run/events.ts';
import { passesOfCall, type Passes } from '../../dom0/run/passes.ts';
import { requireQubesd, Run } from '../../dom0/run/run.ts';
import { parseCall } from '../call-arguments.ts';
import { UsageError, type CommandLine } from '../command-line.ts';
import { DISPATCH_FLAGS, SELECTION_FLAGS } from '../flags.ts';
import { reportedRun, type Running } from '../reported-run.ts';
import { selectionFor, selectsQubes } from '../selection.ts';
import { setUp, type Setup } from '../set-up.ts';

/** What is amiss with the flags of a run that selects no qube. */
function mistakeWithoutQubes(line: CommandLine): string | undefined {
  if (line.has('skip-dom0')) return '--skip-dom0 leaves nothing to run on';
  if (line.list('exclude').includes(DOM0)) return '--exclude leaves nothing to run on';
  return line.has('exclude') ? '--exclude has no effect, as no qube is selected' : undefined;
}

/** As with qubesctl, a call for some qubes runs in dom0 first. That is easily overlooked where no top chooses. */
async function withDom0Agreed(passes: Passes, setup: Setup, isAgreed: boolean): Promise<Passes> {
  const { first: call, qubes } = passes;
  if (!call || !qubes || qubes.selection.targets?.includes(DOM0)) return passes;
  if (effectOf(call) === 'reads' || qubes.tops || asksForDryRun(call)) return passes;
  requireQubesd(setup.site);
  setup.messages.notice(`${call.fn} runs in dom0 first, and then in the qubes; --skip-dom0 leaves dom0 out`);
  if (isAgreed || !process.stdin.isTTY || !process.stderr.isTTY) return passes;
  const isWanted = await (await import('../dom0-too.ts')).confirmDom0(setup, call, qubes.selection);
  return isWanted ? passes : { qubes };
}

export async function run(line: CommandLine): Promise<number> {
  const [fn = '', ...words] = [...line.words, ...line.tail];
  const call = parseCall(fn, words);
  const selection = selectionFor(line);
  const [dom0Only, skipDom0, hasQubes] = [line.has('dom0-only'), line.has('skip-dom0'), selectsQubes(line)];
  const clash = dom0Only && [...SELECTION_FLAGS, 'skip-dom0' as const].find((name) => line.has(name));
  if (clash) throw new UsageError(`--dom0-only and --${clash} cannot be used together`, 'Leave one of them out.');
  if (line.has('changed') && !appliesStates(call))
    throw new UsageError(`--changed does not apply to ${fn}`, 'It is for a run of states, such as state.apply.');

  const title = [fn, ...words.filter((word) => !word.includes('='))].join(' ');
  const defaultFormat = builtInFunctions.get(fn)?.outputter ?? 'nested';
  const setup = setUp(line);
  for (const name of [...DISPATCH_FLAGS, 'skip-top-check' as const]) {
    if (dom0Only && line.has(name))
      setup.messages.warn({
        message: `--${name} is for qubes, and ${name === 'timeout' ? "limits only a tree's Python" : 'has no effect'} with --dom0-only`,
      });
  }
  const message = (!hasQubes || selection.targets?.every((name) => name === DOM0)) && mistakeWithoutQubes(line);
  if (message) setup.messages.warn({ message, hint: 'Select qubes with --targets or --all.' });
  const passes = await withDom0Agreed(passesOfCall(call, { selection, skipDom0 }), setup, line.has('yes'));
  const perform = async ({ options, finishCall }: Running): Promise<number> =>
    finishCall(call, await Run.with({ ...options, dom0Only }, (run) => run.perform(passes)));
  return reportedRun(line, { title, defaultFormat, hasQubes }, perform, setup);
}
