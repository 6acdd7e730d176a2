import { untilAborted } from '../../base/async/aborts.ts';
import { endedStates } from '../../engine/apply/place.ts';
import type { Call } from '../../engine/context/call.ts';
import type { Context } from '../../engine/context/context.ts';
import { Memo } from '../../engine/context/memo.ts';
import { FileWatch } from '../../minion/file-marks.ts';
import { runCall, runWithoutPillar } from '../../minion/run-call.ts';
import type { JobResult } from '../../protocol/from-worker/session.ts';
import { withHistoryNotes } from '../history/review.ts';
import { forecastIn } from '../plan/forecast.ts';
import { TargetRecord } from '../report/target-record.ts';
import { matchedNoTop, NO_TOP } from '../report/verdict.ts';
import { appliesStates, isDryRun } from './calls.ts';
import { DOM0, type TargetOutcome } from './events.ts';
import type { Run } from './run.ts';

/** The history learns how the states find and leave files, and what they change through qubesd. */
async function watchedCall({ history }: Run, { call, secrets }: TargetRecord, context: Context): Promise<JobResult> {
  if (!appliesStates(call)) return runCall(context, call);
  const watch = new FileWatch(context.host, secrets);
  const dom0 = context.dom0!;
  const qubes =
    dom0.qubes && history.id !== undefined
      ? new (await import('../history/recording-admin.ts')).RecordingAdmin(dom0.qubes, history, secrets)
      : undefined;
  const result = await runCall({ ...context, host: watch.host, dom0: { ...dom0, qubes: qubes ?? dom0.qubes } }, call);
  return { ...result, notes: qubes?.finish(), files: await watch.marks(context.memo.of(endedStates)) };
}

async function callDom0(run: Run, record: TargetRecord): Promise<JobResult> {
  const { dom0Emit } = run;
  run.dom0Emit = record.emit;
  try {
    const context = { ...(await run.dom0()).context, memo: new Memo(), secrets: record.secrets };
    if (isDryRun(record.call, context.settings)) run.forecast = forecastIn(context.memo, run.forecast);
    const work = record.pillar(context).then(
      (pillar) => watchedCall(run, record, { ...context, pillar }),
      (error: unknown) => runWithoutPillar(context, record.call, error),
    );
    return await untilAborted(work, run.options.kill);
  } finally {
    run.dom0Emit = dom0Emit;
  }
}

/** Two runs do not apply states to a Qubes dom0 at once, unless the call says `concurrent=True` as it would to Salt. */
async function callInTurn(run: Run, record: TargetRecord): Promise<JobResult> {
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
  return mayMatchNoTop && matchedNoTop(result)
    ? record.skip(NO_TOP)
    : record.finish(withHistoryNotes(run.history, record, result));
}
