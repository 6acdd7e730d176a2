import { describeError } from '../../base/diagnostics/format.ts';
import { PyDict } from '../../base/python/dict.ts';
import { runJob, tryOnce, type Dispatch, type JobEnd, type QubeTurn } from '../job/qube-job.ts';
import { SpareTemplate } from '../power/spare-template.ts';
import { persistenceNotes } from '../report/persistence-notes.ts';
import { reportedStates } from '../report/reported-states.ts';
import { matchedNoTop, NotStartedError } from '../report/verdict.ts';
import type { TargetOutcome } from './events.ts';

const firstLine = (error: unknown): string => describeError(error).split('\n')[0]!;

/** Why the spare cannot take the template's place, although no state has failed. */
function obstacle({ run }: Dispatch, { result }: JobEnd): string | undefined {
  if (run.options.stop.aborted) return 'interrupted';
  return reportedStates(result.value)?.some((state) => state.result === null) ? 'its states made a dry run' : undefined;
}

/** Runs a template's job in a fresh copy of its source, which takes the template's place if every state succeeds. */
export async function rebuildTemplate(dispatch: Dispatch, turn: QubeTurn, source: string): Promise<TargetOutcome> {
  const { run } = dispatch;
  const { qube, record } = turn;
  await turn.pillar;
  const spare = new SpareTemplate(run, qube.name);
  let end: JobEnd;
  let isRebuilt = false;
  const faults: string[] = [];
  const fault = (what: string) => (error: unknown) => void faults.push(`${what}: ${firstLine(error)}`);
  try {
    record.phase('starting', `a clone of ${source}`);
    await spare.create(source);
    end = await runJob(dispatch, record, () => tryOnce(dispatch, { ...turn, spare: spare.name }));
    faults.push(...end.faults);
    if (faults.length === 0 && end.error instanceof NotStartedError) throw end.error;
    // Its last state may be the one that was deleted.
    if (matchedNoTop(end.result)) end = { ...end, result: { value: new PyDict(), exitCode: 0 } };
    if (faults.length === 0 && record.hasSucceeded(end.result)) {
      const why = obstacle(dispatch, end);
      if (why) faults.push(`it was not replaced: ${why}`);
      else await spare.replaceTemplate().then(() => (isRebuilt = true), fault('it was not replaced'));
    }
    if (isRebuilt) await spare.passOnFeatures().catch(fault('its features still describe the old system'));
  } finally {
    await spare
      .remove()
      .catch((error: unknown) => run.warn(`the next run must remove ${spare.name}: ${firstLine(error)}`));
  }
  if (!isRebuilt)
    return record.finish({ ...end.result, notes: ['not rebuilt: the old template stays in use'] }, faults);
  const stale = await persistenceNotes(dispatch, qube, end.result.value, true).catch(() => []);
  return record.finish(
    { ...end.result, notes: [`rebuilt from ${source}`, ...(end.result.notes ?? []), ...stale] },
    faults,
  );
}
