import { describeError } from '../diagnostics/format.ts';
import { openDom0, type Dom0 } from '../minion/dom0.ts';
import { AdminClient } from '../qubesd/client.ts';
import { untilAborted } from '../transport/aborts.ts';
import { Inventory } from './inventory.ts';
import { dispvmIsolation, jailIsolation, type Isolation } from './isolation.ts';
import { MemoryGate } from './memory-gate.ts';
import { haltNetvms } from './netvms.ts';
import { planQubes, type QubesPass, type QubesPlan } from './plan.ts';
import { Power } from './power.ts';
import type { Dispatch } from './qube-job.ts';
import type { Tally } from './result.ts';
import { concurrencyOf, timeoutOf, usesJail } from './run-settings.ts';
import { DOM0, type RunOptions } from './run.ts';
import { runJobs } from './schedule.ts';
import { NO_TOP } from './verdict.ts';

function dispatchFor(options: RunOptions, dom0: Dom0, inventory: Inventory, jail?: Isolation): Dispatch {
  const { site, settings } = options;
  const timeoutSeconds = timeoutOf(settings);
  const isolation = usesJail(settings) ? (jail ?? jailIsolation()) : dispvmIsolation(site, inventory);
  return {
    options,
    dom0,
    inventory,
    isolation,
    timeoutSeconds,
    power: new Power(site, inventory),
    memory: new MemoryGate(),
  };
}

async function announce({ onEvent }: RunOptions, inventory: Inventory, { jobs, unmatched }: QubesPlan): Promise<void> {
  for (const { qube } of jobs) {
    onEvent({ target: qube.name, type: 'queued', label: (await inventory.links(qube.name)).label, klass: qube.klass });
  }
  for (const { qube } of unmatched) onEvent({ target: qube.name, type: 'queued', label: '', klass: qube.klass });
}

/** Reads dom0 and the fleet afresh, since dom0's states may have changed both, and plans the pass. */
export async function withPlan<T>(
  options: RunOptions,
  pass: QubesPass,
  use: (plan: QubesPlan, dom0: Dom0, inventory: Inventory) => Promise<T>,
): Promise<T> {
  const { site, settings, stop, onEvent } = options;
  const [dom0, inventory] = await Promise.all([
    openDom0(site, settings, (event) => onEvent({ ...event, target: DOM0 }), stop),
    Inventory.read(new AdminClient(site.qubesdSocket)),
  ]);
  try {
    return await use(
      await untilAborted(planQubes(options, pass, dom0.context, inventory), options.kill),
      dom0,
      inventory,
    );
  } finally {
    await dom0.context.host.close();
  }
}

/**
 * Runs a call in the selected qubes. It never throws: whatever goes wrong is added to the tally.
 * `jail` is one that has a head start.
 */
export async function runInQubes(options: RunOptions, pass: QubesPass, tally: Tally, jail?: Isolation): Promise<void> {
  await withPlan(options, pass, async (plan, dom0, inventory) => {
    const concurrency = concurrencyOf(options.settings);
    const dispatch = plan.jobs.length > 0 ? dispatchFor(options, dom0, inventory, jail) : undefined;
    try {
      await announce(options, inventory, plan);
      for (const { record } of plan.unmatched) tally.outcomes.push(record.skip(NO_TOP));
      if (dispatch) await runJobs(dispatch, plan.jobs, concurrency, (outcome) => tally.outcomes.push(outcome));
    } finally {
      await dispatch?.isolation.close();
      if (dispatch) tally.errors.push(...(await haltNetvms(options, dispatch.power)));
    }
  }).catch((error: unknown) => tally.errors.push(`qctl: ${describeError(error)}`));
}
