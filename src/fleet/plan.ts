import PQueue from 'p-queue';
import type { Call } from '../context/call.ts';
import type { Context } from '../context/context.ts';
import { certainKeys } from '../pillar/qubes-keys.ts';
import type { Qube } from '../qubesd/qubes.ts';
import type { TopOptions } from '../top/assign.ts';
import { topPredictor, type Candidate } from '../top/predict.ts';
import { pillarRequestOf } from './calls.ts';
import { findDependencies, type Dependencies } from './dependencies.ts';
import type { Inventory } from './inventory.ts';
import type { RunOptions, Selection } from './run.ts';
import { selectQubes } from './select.ts';
import { TargetRecord } from './target-record.ts';

/** Enough to hide the wait for qubesd, and few enough for its socket's backlog. */
export const PREDICTIONS_AT_ONCE = 8;

/** One call for some of the qubes. */
export interface QubesPass {
  readonly call: Call;
  readonly selection: Selection;
  /** Set where the call applies only what these tops assign, so that a qube which they cannot match is not started. */
  readonly tops?: TopOptions;
  /** The tops themselves choose the targets: the qubes that they cannot match are not even reported. */
  readonly topsChoose?: boolean;
}

export interface Target {
  readonly qube: Qube;
  readonly record: TargetRecord;
}

export interface QubesPlan {
  /** Templates first. */
  readonly jobs: readonly (Target & Dependencies)[];
  readonly unmatched: readonly Target[];
}

export function candidateOf(dom0: Context, { qube, record }: Target): Candidate {
  const certain = certainKeys(dom0, qube, pillarRequestOf(record.call, dom0.settings).override);
  return { id: qube.name, pillar: () => record.pillar(dom0), ...certain };
}

async function findUnmatched(dom0: Context, tops: TopOptions, targets: readonly Target[]): Promise<Set<Target>> {
  const predict = topPredictor(dom0, tops);
  const unmatched = new Set<Target>();
  const tasks = targets.map((target) => async () => {
    if (dom0.stop.aborted) return;
    try {
      const { certain, assignments } = await predict(candidateOf(dom0, target));
      if (certain && assignments.length === 0) unmatched.add(target);
    } catch {
      // A top or a pillar that fails here leaves the matter open. The qube's own job then reports the error.
    }
  });
  await new PQueue({ concurrency: PREDICTIONS_AT_ONCE }).addAll(tasks);
  return unmatched;
}

/** Which qubes have work to do, and who waits for whom. It starts and changes nothing. */
export async function planQubes(
  options: RunOptions,
  pass: QubesPass,
  dom0: Context,
  inventory: Inventory,
): Promise<QubesPlan> {
  const qubes = await selectQubes(inventory, pass.selection);
  const targets = qubes.map((qube) => ({ qube, record: new TargetRecord(qube.name, pass.call, options) }));
  const unmatched = pass.tops && !options.skipTopCheck ? await findUnmatched(dom0, pass.tops, targets) : new Set();
  const busy = targets.filter((target) => !unmatched.has(target));
  const dependencies = await findDependencies(
    inventory,
    busy.map(({ qube }) => qube.name),
  );
  const rank = ({ qube }: Target): number => (qube.klass === 'TemplateVM' ? 0 : 1);
  return {
    jobs: busy
      .sort((a, b) => rank(a) - rank(b))
      .map((target) => ({ ...target, ...dependencies.get(target.qube.name)! })),
    unmatched: pass.topsChoose ? [] : targets.filter((target) => unmatched.has(target)),
  };
}
