import { existsSync } from 'node:fs';
import type { Site } from '../config/site.ts';
import { QctlError } from '../diagnostics/diagnostic.ts';
import { appliesStates, topsOf } from './calls.ts';
import { runInDom0 } from './dom0-pass.ts';
import type { Isolation } from './isolation.ts';
import { afterDom0Failed, resultOf, type Tally } from './result.ts';
import { usesJail } from './run-settings.ts';
import { DOM0, leavesOutDom0, type FleetResult, type FleetRun, type RunOptions, type Selection } from './run.ts';

export function requireQubesd({ qubesdSocket }: Site): void {
  if (existsSync(qubesdSocket)) return;
  throw new QctlError(`this is not a Qubes dom0: there is no qubesd at ${qubesdSocket}`, {
    hint: 'Add --sandbox DIR to run in a sandbox, or --dom0-only to apply states to this machine itself.',
  });
}

/** Killed runs are cleaned up after first, as a qube that they left running may be one that this run is to start. */
export async function prepareFleet(options: RunOptions): Promise<void> {
  requireQubesd(options.site);
  await (await import('./leftovers.ts')).cleanUpLeftovers(options);
}

function selectsQubes({ targets = [], all, templates, standalones, app }: Selection): boolean {
  return targets.some((target) => target !== DOM0) || [all, templates, standalones, app].includes(true);
}

async function runPasses(run: FleetRun, jail?: Isolation): Promise<FleetResult> {
  const { call, selection } = run;
  if (!run.dom0Only) await prepareFleet(run);
  const pass = { call, selection, tops: topsOf(call) };
  if (!run.dom0Only && selectsQubes(selection) && appliesStates(call)) {
    const refused = await (await import('./check-inputs.ts')).refuseBadInputs(run, pass);
    if (refused) return refused;
  }
  const tally: Tally = { outcomes: [], errors: [] };
  if (!leavesOutDom0(run)) tally.outcomes.push(await runInDom0(run, call));
  if (run.dom0Only) return resultOf(tally, run);

  if (tally.outcomes[0]?.verdict === 'error') return (selectsQubes(selection) ? afterDom0Failed : resultOf)(tally, run);
  if (selectsQubes(selection)) {
    await (await import('./qubes-pass.ts')).runInQubes(run, pass, tally, jail);
  }
  return resultOf(tally, run);
}

/** Runs one call in dom0, then in each selected qube. It throws only where nothing has been changed yet. */
export async function runFleet(run: FleetRun): Promise<FleetResult> {
  if (run.dom0Only || !selectsQubes(run.selection) || !usesJail(run.settings)) return runPasses(run);
  requireQubesd(run.site);
  // Its first worker starts while dom0 is busy with all that comes before.
  const jail = (await import('./isolation.ts')).jailIsolation();
  return runPasses(run, jail).finally(() => jail.close());
}
