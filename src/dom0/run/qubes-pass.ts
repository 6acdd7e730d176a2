import { untilAborted } from '../../base/async/aborts.ts';
import { describeError } from '../../base/diagnostics/format.ts';
import { dispvmIsolation, jailIsolation } from '../job/isolation.ts';
import { SpareWorkers } from '../job/spare-workers.ts';
import { Inventory } from '../plan/inventory.ts';
import { planQubes, type QubesPlan } from '../plan/plan.ts';
import { existingTargets } from '../plan/select.ts';
import { MemoryQueue } from '../power/memory-queue.ts';
import { MemoryReclaimer } from '../power/memory-reclaimer.ts';
import { haltNetvms } from '../power/netvms.ts';
import { keepLogs } from '../report/qube-log.ts';
import type { Tally } from '../report/result.ts';
import { TargetRecord } from '../report/target-record.ts';
import type { TargetOutcome } from './events.ts';
import type { QubesPass } from './passes.ts';
import { concurrencyOf, timeoutOf, usesJail } from './run-settings.ts';
import type { Run } from './run.ts';
import { runJobs } from './schedule.ts';

async function announce({ emit }: Run, { inventory, jobs, skipped }: QubesPlan): Promise<void> {
  for (const { qube, lastMs } of jobs) {
    emit({
      target: qube.name,
      type: 'queued',
      label: (await inventory.links(qube.name)).label,
      klass: qube.klass,
      lastMs,
    });
  }
  for (const { qube } of skipped) emit({ target: qube.name, type: 'queued', label: '', klass: qube.klass });
}

async function dispatch(run: Run, { inventory, tracker, jobs }: QubesPlan, tally: Tally): Promise<void> {
  const { site, settings } = run.options;
  const [dom0, power, timeoutSeconds] = [await run.foreseenDom0(), await run.power(), timeoutOf(settings)];
  const isolation = usesJail(settings) ? jailIsolation(site) : dispvmIsolation(site, inventory);
  const workers = new SpareWorkers(isolation, usesJail(settings) ? 0 : concurrencyOf(settings));
  const logs = keepLogs(run);
  run.listeners.add(logs);
  try {
    const [memory, reclaimer] = [new MemoryQueue(), new MemoryReclaimer()];
    const shared = { run, dom0, inventory, tracker, power, workers, timeoutSeconds, memory, reclaimer };
    await runJobs(shared, jobs, (outcome) => tally.outcomes.push(outcome));
  } finally {
    run.listeners.delete(logs);
    tally.errors.push(...(await workers.close()), ...(await haltNetvms(run, power)));
  }
}

/**
 * Runs a call in the selected qubes, which are read afresh, since dom0's states may have made them. It never throws:
 * whatever goes wrong is added to the tally. All that may start a qube runs inside `guard`.
 */
export async function runInQubes(
  run: Run,
  pass: QubesPass,
  tally: Tally,
  guard: (work: () => Promise<void>) => Promise<void>,
): Promise<void> {
  try {
    const plan = await untilAborted(planQubes(run, pass), run.options.kill);
    await announce(run, plan);
    for (const { record, reason, wouldGet } of plan.skipped) tally.outcomes.push({ ...record.skip(reason), wouldGet });
    if (plan.jobs.length > 0) await guard(() => dispatch(run, plan, tally));
  } catch (error) {
    tally.errors.push(`qctl: ${describeError(error)}`);
  }
}

/** The outcomes of the qubes that would have come after a pass in dom0 that failed. */
export async function skipQubes(run: Run, pass: QubesPass): Promise<TargetOutcome[]> {
  async function names(): Promise<string[]> {
    const targets = await existingTargets(await Inventory.read(run.admin), pass.selection);
    if (!pass.topsChoose) return targets;
    const { jobs } = await planQubes(run, { ...pass, selection: { targets } });
    return jobs.filter(({ prediction }) => prediction && !prediction.error).map(({ qube }) => qube.name);
  }
  const reason = `not started, as dom0 ${run.options.stop.aborted ? 'was interrupted' : 'failed'}`;
  const unreached = await untilAborted(names(), run.options.kill).catch(() => []);
  return unreached.map((name) => new TargetRecord(name, pass.call, run).skip(reason));
}
