import { diagnosticsOf, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import type { PyDict } from '../../base/python/dict.ts';
import { planProvision } from '../../dom0/plan/provision-plan.ts';
import { passesOfProvision } from '../../dom0/run/provision.ts';
import { Run } from '../../dom0/run/run.ts';
import { argumentNames, bindArguments, unknownArguments } from '../../engine/context/bind-args.ts';
import { top } from '../../modules/state/functions/apply.ts';
import { planText } from '../../ui/plan.ts';
import { splitKeywords } from '../call-arguments.ts';
import { UsageError, type CommandLine } from '../command-line.ts';
import { reportedRun, type Running } from '../reported-run.ts';
import { selectionFor } from '../selection.ts';
import { setUp } from '../set-up.ts';

/** What the passes would refuse of `KEY=VALUE`. A plan runs none of them, and so would not hear of it. */
function refusalsOf(keywords: PyDict): readonly Diagnostic[] {
  const { topfn: _, ...shape } = top.args;
  const unknown = unknownArguments(shape, keywords).map((key) => ({
    message: `provision has no argument '${key}'`,
    hint: didYouMean(key, argumentNames(shape)),
  }));
  try {
    bindArguments('provision', shape, keywords);
    return unknown;
  } catch (error) {
    return [...unknown, ...diagnosticsOf(error)];
  }
}

export async function run(line: CommandLine): Promise<number> {
  const { positional, keywords } = splitKeywords([...line.words.slice(1), ...line.tail]);
  const formulas = positional.flatMap((word) => word.split(',')).filter((name) => name !== '');
  if (formulas.length === 0)
    throw new UsageError('provision needs a formula', 'Name one that has a top file: qctl provision vault');
  const [onlyPlan, format] = [line.has('plan'), line.value('out')];
  if (onlyPlan && format !== undefined && format.toLowerCase() !== 'json')
    throw new UsageError('--plan prints text, or JSON with --out=json');
  const request = {
    formulas,
    keywords,
    lastPass: line.list('then'),
    selection: selectionFor(line),
    skipDom0: line.has('skip-dom0'),
  };

  const kind = { title: `provision ${formulas.join(' ')}`, defaultFormat: 'highstate', hasQubes: !onlyPlan } as const;
  const setup = setUp(line);
  const rebuilds = line.has('rebuild')
    ? await (await import('../confirm-rebuild.ts')).confirmRebuild(line, setup, request)
    : undefined;
  const perform = async ({ options, messages, finishCall }: Running): Promise<number> => {
    if (!onlyPlan) {
      const [call, result] = await Run.with({ ...options, rebuilds }, async (run) => {
        const passes = await passesOfProvision(run, request);
        return [passes.qubes.call, await run.perform(passes)] as const;
      });
      return finishCall(call, result);
    }
    for (const refusal of refusalsOf(keywords)) messages.warn(refusal);
    const plan = await Run.with(options, (run) => planProvision(run, request));
    process.stdout.write(format ? `${JSON.stringify(plan, undefined, 4)}\n` : planText(plan));
    return 0;
  };
  return reportedRun(line, kind, perform, setup);
}
