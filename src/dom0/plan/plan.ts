import PQueue from 'p-queue';
import { QctlErrors } from '../../base/diagnostics/diagnostic.ts';
import type { Context } from '../../engine/context/context.ts';
import { remembering } from '../../engine/fileserver/remembering.ts';
import { unknownEnvironment } from '../../engine/fileserver/unknown-environment.ts';
import { getFeature } from '../../qubesd/features.ts';
import type { Qube } from '../../qubesd/qubes.ts';
import { RememberingClient } from '../../qubesd/remembering-client.ts';
import { ChangeTracker } from '../changed/tracker.ts';
import { lastOutcomes } from '../history/queries.ts';
import { certainKeys } from '../pillar/qubes-keys.ts';
import { TargetRecord } from '../report/target-record.ts';
import { NO_TOP, UNCHANGED } from '../report/verdict.ts';
import { namedSls, pillarRequestOf } from '../run/calls.ts';
import type { QubesPass } from '../run/passes.ts';
import type { Run } from '../run/run.ts';
import { findDependencies, type Dependencies } from './dependencies.ts';
import { Inventory } from './inventory.ts';
import { topPredictor, type Candidate, type Prediction } from './predict.ts';
import { withSources } from './rebuild-sources.ts';
import { selectQubes } from './select.ts';

/** Enough to hide the wait for qubesd, and few enough for its socket's backlog. */
export const PREDICTIONS_AT_ONCE = 8;

const NO_AGENT = 'it has no qrexec agent: neither it nor its template has the feature qrexec';

export interface SelectedQube {
  readonly qube: Qube;
  readonly record: TargetRecord;
  /** What the tops assign, where the call applies that and dom0 can tell. */
  readonly prediction?: Prediction;
  /** Under `--changed`, what differs from its last good run. With nothing, it runs only if a template changes first. */
  readonly differences?: readonly string[];
  /** Set for a qube that is only foreseen. */
  readonly wouldGet?: Prediction;
}

export interface QubesPlan {
  readonly inventory: Inventory;
  readonly tracker: ChangeTracker;
  /** In the order in which they should start. */
  readonly jobs: readonly (SelectedQube & Dependencies & { readonly lastMs?: number })[];
  readonly skipped: readonly (SelectedQube & { readonly reason: string })[];
}

export function candidateOf(dom0: Context, { qube, record }: SelectedQube): Candidate {
  const certain = certainKeys(dom0, qube, pillarRequestOf(record.call, dom0.settings).override);
  return { id: qube.name, pillar: () => record.pillar(dom0), ...certain };
}

/** First those that most others wait for, then those that took longest last time, then templates. */
function inOrderOfNeed(jobs: QubesPlan['jobs']): QubesPlan['jobs'] {
  const waiting = new Map<string, number>();
  for (const name of jobs.flatMap(({ templates, netvms }) => [...templates, ...netvms]))
    waiting.set(name, (waiting.get(name) ?? 0) + 1);
  const waitingFor = ({ qube }: SelectedQube): number => waiting.get(qube.name) ?? 0;
  const isTemplate = ({ qube }: SelectedQube): number => Number(qube.klass === 'TemplateVM');
  return jobs.toSorted(
    (a, b) => waitingFor(b) - waitingFor(a) || (b.lastMs ?? 0) - (a.lastMs ?? 0) || isTemplate(b) - isTemplate(a),
  );
}

function whyNew({ assignments, certain }: Prediction): string {
  const names = [...assignments.map(({ sls }) => sls), ...(certain ? [] : ['whatever its grains match'])];
  return `new: dom0 would create it${names.length > 0 ? `, and it would get ${names.join(', ')}` : ''}`;
}

/** Which qubes have work to do, and who waits for whom. It starts and changes nothing. */
export async function planQubes(run: Run, pass: QubesPass): Promise<QubesPlan> {
  const { skipTopCheck, changedOnly, rebuilds, stop } = run.options;
  const [opened, admin] = [await run.foreseenDom0(), await run.foreseenAdmin()];
  // Comparing needs every qube's pillar. Most of what those ask of qubesd is the same.
  const reader = changedOnly && admin === run.admin ? new RememberingClient(admin) : undefined;
  const { qubes, pillarFiles, ...machine } = opened.context.dom0!;
  const dom0 = {
    ...opened.context,
    dom0: { ...machine, qubes: reader ?? qubes, pillarFiles: remembering(pillarFiles) },
  };
  const inventory = await Inventory.read(run.admin, reader);
  const tracker = new ChangeTracker(run.history.store, opened, inventory, pass.tops);
  const foreseen = admin === run.admin ? inventory : await Inventory.read(admin);
  const predict = pass.tops && !skipTopCheck ? topPredictor(dom0, pass.tops) : undefined;
  const saltenv = pass.tops?.saltenv;
  const unknown = saltenv === undefined ? undefined : await unknownEnvironment(dom0.files, 'saltenv', saltenv);

  async function examine(qube: Qube): Promise<SelectedQube & { reason?: string }> {
    const selected = { qube, record: new TargetRecord(qube.name, pass.call, run) };
    if (stop.aborted) return selected;
    if (unknown && inventory.qubes.has(qube.name))
      return { ...selected, prediction: { assignments: [], certain: false, error: new QctlErrors([unknown]) } };
    // A pillar that fails here leaves the matter open. The qube's own job then reports the error.
    const prediction = await predict?.(candidateOf(dom0, selected)).catch(() => undefined);
    if (rebuilds?.has(qube.name)) return { ...selected, prediction };
    if (prediction?.certain && prediction.assignments.length === 0) return { ...selected, reason: NO_TOP };
    if (!inventory.qubes.has(qube.name)) {
      const wouldGet = prediction ?? { assignments: namedSls(pass.call, dom0), certain: !pass.tops };
      return { ...selected, wouldGet, reason: whyNew(wouldGet) };
    }
    if (changedOnly) await selected.record.pillar(dom0).catch(() => undefined);
    const differences = changedOnly ? await tracker.differences({ ...selected, prediction }) : undefined;
    if (differences?.length === 0) return { ...selected, prediction, differences, reason: UNCHANGED };
    const hasAgent = await getFeature(run.admin, qube.name, 'qrexec', { withTemplate: true });
    return { ...selected, prediction, differences, reason: hasAgent ? undefined : NO_AGENT };
  }

  const chosen = await selectQubes(foreseen, pass.selection);
  const tasks = chosen.map((qube) => () => examine(inventory.qubes.get(qube.name) ?? qube));
  const examined = await new PQueue({ concurrency: PREDICTIONS_AT_ONCE }).addAll(tasks);
  const running = new Set(examined.flatMap(({ qube, reason }) => (reason ? [] : [qube.name])));
  for (const selected of examined.filter(({ reason }) => reason === UNCHANGED)) {
    if ((await inventory.chain(selected.qube.name, 'template')).some((name) => running.has(name)))
      delete selected.reason;
  }
  const busy = examined.filter(({ reason }) => !reason);
  const dependencies = await findDependencies(
    rebuilds ? withSources(inventory, rebuilds) : inventory,
    busy.map(({ qube }) => qube.name),
  );
  const last = lastOutcomes(run.history.store, [...dependencies.keys()]);
  const jobs = busy.map((job) => ({
    ...job,
    ...dependencies.get(job.qube.name)!,
    lastMs: last.get(job.qube.name)?.durationMs,
  }));
  return {
    inventory,
    tracker,
    jobs: inOrderOfNeed(jobs),
    skipped: examined.flatMap(({ reason, ...selected }) =>
      reason && !(reason === NO_TOP && pass.topsChoose) ? [{ ...selected, reason }] : [],
    ),
  };
}
