import { untilAborted } from '../../base/async/aborts.ts';
import type { Call } from '../../engine/context/call.ts';
import { Memo } from '../../engine/context/memo.ts';
import { runCall, runWithoutPillar, type CallResult } from '../../minion/run-call.ts';
import { forecastIn } from '../plan/forecast.ts';
import { TargetRecord } from '../report/target-record.ts';
import { matchedNoTop, NO_TOP } from '../report/verdict.ts';
import { appliesStates, isDryRun } from './calls.ts';
import { DOM0, type TargetOutcome } from './events.ts';
import type { Run } from './run.ts';

async function callDom0(run: Run, record: TargetRecord): Promise<CallResult> {
  const { dom0Emit } = run;
  run.dom0Emit = record.emit;
  try {
    const context = { ...(await run.dom0()).context, memo: new Memo(), secrets: record.secrets };
    if (isDryRun(record.call, context.settings)) run.forecast = forecastIn(context.memo, run.forecast);
    const work = record.pillar(context).then(
      (pillar) => runCall({ ...context, pillar }, record.call),
      (error: unknown) => runWithoutPillar(context, record.call, error),
    );
    return await untilAborted(work, run.options.kill);
  } finally {
    run.dom0Emit = dom0Emit;
  }
}

/** Two runs do not apply states to a Qubes dom0 at once, unless the call says `concurrent=True` as it would to Salt. */
async function callInTurn(run: Run, record: TargetRecord): Promise<CallResult> {
  const { call } = record;
  if (run.options.dom0Only || !appliesStates(call) || call.keywords.get('concurrent') === true)
    return callDom0(run, record);
  return (await import('./qube-lock.ts')).withQubeLock(run, DOM0, () => callDom0(run, record));
}

/** Runs a call in dom0, in this process. */
export async function runInDom0(run: Run, call: Call, mayMatchNoTop: boolean): Promise<TargetOutcome> {
  const record = new TargetRecord(DOM0, call, run);
  run.emit({ target: DOM0, type: 'queued', label: 'black', klass: 'AdminVM' });
  record.phase('rendering');
  const result = await callInTurn(run, record).catch((error: unknown) => record.brokenOff(error));
  return mayMatchNoTop && matchedNoTop(result) ? record.skip(NO_TOP) : record.finish(result);
}
