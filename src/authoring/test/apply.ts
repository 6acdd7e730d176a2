import type { Context } from '../../context/context.ts';
import { runFleet } from '../../fleet/coordinator.ts';
import { passesOf, provision, type ProvisionRun } from '../../fleet/provision.ts';
import { DOM0, type FleetResult, type RunOptions } from '../../fleet/run.ts';
import { TargetRecord } from '../../fleet/target-record.ts';
import { openDom0 } from '../../minion/dom0.ts';
import { AdminClient } from '../../qubesd/client.ts';
import { isQubeName, listQubes } from '../../qubesd/qubes.ts';
import type { PyDict } from '../../render/python/dict.ts';
import type { TopEntry } from '../../top/entries.ts';
import { topPredictor } from '../../top/predict.ts';
import { mergedStateTop, type TopOptions } from '../../top/state-top.ts';
import type { Pass, Tell } from './events.ts';
import type { Formula } from './formulas.ts';
import { addStandIns, literalNames, noteUnmatched } from './stand-ins.ts';
import type { Trial } from './test-file.ts';

export interface TrialRun extends RunOptions {
  /** The variant's `pillar=`. */
  readonly keywords: PyDict;
  readonly tell: Tell;
}

type Applying = Pick<Trial, 'formula' | 'lastPass' | 'targets'>;

/** For a target's pillar and secrets, as the trial's passes see them. */
export const recordOf = (target: string, run: TrialRun): TargetRecord =>
  new TargetRecord(target, { fn: 'state.apply', args: [], keywords: run.keywords }, run);

export async function withContext<T>(run: TrialRun, use: (dom0: Context) => Promise<T>): Promise<T> {
  const { context } = await openDom0(run.site, run.settings, () => undefined, run.stop);
  return use(context).finally(() => context.host.close());
}

/** A top or a pillar that does not render has none here. The pass itself reports that, with its secrets masked. */
async function entriesOf(dom0: Context, tops: TopOptions, run: TrialRun): Promise<readonly TopEntry[]> {
  const read = async (): Promise<readonly TopEntry[]> =>
    (await mergedStateTop({ ...dom0, pillar: await recordOf(DOM0, run).pillar(dom0) }, tops)).entries;
  return read().catch(() => []);
}

async function provisionByTop({ formula, lastPass }: Applying, run: TrialRun, pass: Pass): Promise<FleetResult> {
  const request: ProvisionRun = { ...run, formulas: [formula.name], lastPass };
  if (pass === 'second') return provision(request);
  const admin = new AdminClient(run.site.qubesdSocket);
  const { topFiles } = await passesOf(request);
  const before = (await listQubes(admin)).map(({ name }) => name);
  const afterDom0 = (): Promise<void> =>
    withContext(run, async (dom0) => {
      const entries = await entriesOf(dom0, { topFiles }, run);
      await addStandIns(admin, literalNames(entries), before, run.tell);
      const targets = (await listQubes(admin)).map(({ name }) => recordOf(name, run));
      if (pass === 'first') await noteUnmatched(dom0, entries, targets, run.tell);
    });
  return provision({ ...request, afterDom0 });
}

/** The targets that the tree's own tops give an SLS to. */
function targetsByTree({ name }: Formula, admin: AdminClient, run: TrialRun): Promise<string[]> {
  const isIt = ({ sls }: { readonly sls: string }): boolean => sls === name;
  return withContext(run, async (dom0) => {
    const entries = (await entriesOf(dom0, {}, run)).filter(({ assignments }) => assignments.some(isIt));
    if (entries.length === 0) return [];
    await addStandIns(admin, literalNames(entries), undefined, run.tell);
    const predict = topPredictor(dom0);
    const targets: string[] = [];
    for (const { name: id } of await listQubes(admin)) {
      const found = await predict({ id, pillar: () => recordOf(id, run).pillar(dom0) }).catch(() => undefined);
      if (found?.assignments.some(isIt)) targets.push(id);
    }
    return targets;
  });
}

async function applySls({ formula, targets: given }: Applying, run: TrialRun, pass: Pass): Promise<FleetResult> {
  const admin = new AdminClient(run.site.qubesdSocket);
  const named = given.filter(isQubeName).map((name) => ({ name }));
  await addStandIns(admin, named, undefined, run.tell);
  const targets = given.length > 0 ? given : await targetsByTree(formula, admin, run);
  if (targets.length === 0 && pass !== 'second') {
    const advice = "'targets' in its test file names other qubes";
    run.tell({ type: 'note', note: `no top gives ${formula.name} to a qube here, so it runs in dom0; ${advice}` });
  }
  const call = {
    fn: 'state.apply',
    args: [formula.name],
    keywords: run.keywords.copy().set('saltenv', formula.saltenv),
  };
  return runFleet({ ...run, call, selection: { targets }, skipDom0: targets.length > 0 && !targets.includes(DOM0) });
}

/** Applies a formula once: by its top file, or else as an SLS. */
export function applyFormula(applying: Applying, run: TrialRun, pass: Pass): Promise<FleetResult> {
  return (applying.formula.hasTop ? provisionByTop : applySls)(applying, run, pass);
}
