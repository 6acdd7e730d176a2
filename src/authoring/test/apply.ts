import type { PyDict } from '../../base/python/dict.ts';
import { topPredictor } from '../../dom0/plan/predict.ts';
import { TargetRecord } from '../../dom0/report/target-record.ts';
import { DOM0, type RunResult, type RunOptions } from '../../dom0/run/events.ts';
import { passesOfCall } from '../../dom0/run/passes.ts';
import { passesOfProvision } from '../../dom0/run/provision.ts';
import { Run } from '../../dom0/run/run.ts';
import type { Context } from '../../engine/context/context.ts';
import type { TopEntry } from '../../engine/top/entries.ts';
import { mergedStateTop, type TopOptions } from '../../engine/top/state-top.ts';
import { isQubeName, listQubes } from '../../qubesd/qubes.ts';
import type { Pass, TrialListener } from './events.ts';
import type { Formula } from './formulas.ts';
import { addStandIns, literalNames, noteUnmatched } from './stand-ins.ts';
import type { Trial } from './test-file.ts';

export interface TrialRun extends RunOptions {
  /** The variant's `pillar=`. */
  readonly keywords: PyDict;
  readonly tell: TrialListener;
}

type Applying = Pick<Trial, 'formula' | 'lastPass' | 'targets'>;

/** For a target's pillar and secrets, as the trial's passes see them. */
export const recordOf = (target: string, run: TrialRun): TargetRecord =>
  new TargetRecord(
    target,
    { fn: 'state.apply', args: [], keywords: run.keywords },
    { options: run, emit: run.onEvent },
  );

export const contextOf = async (run: Run): Promise<Context> => ({
  ...(await run.dom0()).context,
  emit: () => undefined,
});

/** A top or a pillar that does not render has none here. The pass itself reports that, with its secrets masked. */
async function entriesOf(dom0: Context, tops: TopOptions, run: TrialRun): Promise<readonly TopEntry[]> {
  const read = async (): Promise<readonly TopEntry[]> =>
    (await mergedStateTop({ ...dom0, pillar: await recordOf(DOM0, run).pillar(dom0) }, tops)).entries;
  return read().catch(() => []);
}

async function provisionByTop(
  run: Run,
  { formula, lastPass }: Applying,
  trial: TrialRun,
  pass: Pass,
): Promise<RunResult> {
  const { admin } = run;
  const passes = await passesOfProvision(run, { formulas: [formula.name], lastPass, keywords: trial.keywords });
  if (pass === 'second') return run.perform(passes);
  const before = (await listQubes(admin)).map(({ name }) => name);
  async function afterFirst(): Promise<void> {
    const dom0 = await contextOf(run);
    const entries = await entriesOf(dom0, { topFiles: passes.qubes.tops.topFiles }, trial);
    await addStandIns(admin, literalNames(entries), before, trial.tell);
    const targets = (await listQubes(admin)).map(({ name }) => recordOf(name, trial));
    if (pass === 'first') await noteUnmatched(dom0, entries, targets, trial.tell);
  }
  return run.perform({ ...passes, afterFirst });
}

/** The targets that the tree's own tops give an SLS to. */
async function targetsByTree(run: Run, { name }: Formula, trial: TrialRun): Promise<string[]> {
  const isIt = ({ sls }: { readonly sls: string }): boolean => sls === name;
  const dom0 = await contextOf(run);
  const entries = (await entriesOf(dom0, {}, trial)).filter(({ assignments }) => assignments.some(isIt));
  if (entries.length === 0) return [];
  await addStandIns(run.admin, literalNames(entries), undefined, trial.tell);
  const predict = topPredictor(dom0);
  const targets: string[] = [];
  for (const { name: id } of await listQubes(run.admin)) {
    const found = await predict({ id, pillar: () => recordOf(id, trial).pillar(dom0) }).catch(() => undefined);
    if (found?.assignments.some(isIt)) targets.push(id);
  }
  return targets;
}

async function applySls(
  run: Run,
  { formula, targets: given }: Applying,
  trial: TrialRun,
  pass: Pass,
): Promise<RunResult> {
  const named = given.filter(isQubeName).map((name) => ({ name }));
  await addStandIns(run.admin, named, undefined, trial.tell);
  const targets = given.length > 0 ? given : await targetsByTree(run, formula, trial);
  if (targets.length === 0 && pass !== 'second') {
    const advice = "'targets' in its test file names other qubes";
    trial.tell({ type: 'note', note: `no top gives ${formula.name} to a qube here, so it runs in dom0; ${advice}` });
  }
  const call = {
    fn: 'state.apply',
    args: [formula.name],
    keywords: trial.keywords.copy().set('saltenv', formula.saltenv),
  };
  const skipDom0 = targets.length > 0 && !targets.includes(DOM0);
  return run.perform(passesOfCall(call, { selection: { targets }, skipDom0 }));
}

/** Applies a formula once: by its top file, or else as an SLS. */
export function applyFormula(applying: Applying, trial: TrialRun, pass: Pass): Promise<RunResult> {
  return Run.with(trial, (run) => (applying.formula.hasTop ? provisionByTop : applySls)(run, applying, trial, pass));
}
