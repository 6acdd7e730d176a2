import { existsSync } from 'node:fs';
import { QctlError } from '../diagnostics/diagnostic.ts';
import { openDom0 } from '../minion/dom0.ts';
import { errorResult, runCall, type CallResult } from '../minion/run-call.ts';
import { renderPillar } from '../pillar/pillar.ts';
import { pillarRequestOf } from './pillar-request.ts';
import { DOM0, type FleetResult, type FleetRun, type TargetOutcome } from './run.ts';

async function callDom0({ site, settings, call, stop, onEvent }: FleetRun): Promise<CallResult> {
  const { context } = await openDom0(site, settings, (event) => onEvent({ ...event, target: DOM0 }), stop);
  try {
    const pillar = await renderPillar(context, pillarRequestOf(call));
    return await runCall({ ...context, pillar }, call);
  } finally {
    await context.host.close();
  }
}

/** Runs one call in dom0, then in each selected qube. It throws only where nothing has been changed yet. */
export async function runFleet(run: FleetRun): Promise<FleetResult> {
  if (!run.dom0Only && !existsSync(run.site.qubesdSocket)) {
    throw new QctlError(`this is not a Qubes dom0: there is no qubesd at ${run.site.qubesdSocket}`, {
      hint: 'Add --sandbox DIR to run in a sandbox, or --dom0-only to apply states to this machine itself.',
    });
  }
  const { value, exitCode, error } = await callDom0(run).catch(errorResult);
  const verdict = exitCode === 0 ? 'ok' : 'error';
  const outcome: TargetOutcome = { target: DOM0, verdict, reason: error, value, exitCode, notes: [], phaseMs: {} };
  run.onEvent({ target: DOM0, type: 'done', outcome });
  return { outcomes: [outcome], errors: [], exitCode };
}
