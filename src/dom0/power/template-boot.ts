import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { describeError } from '../../base/diagnostics/format.ts';
import { firstFew } from '../../base/diagnostics/wording.ts';
import type { JobResult } from '../../protocol/from-worker/session.ts';
import { persistently } from '../../qubesd/persist.ts';
import { findQube } from '../../qubesd/qubes.ts';
import { PRIVATE_VOLUME } from '../../system/files/private-volume.ts';
import { changedPaths } from '../history/target-entry.ts';
import type { Dispatch, JobEnd } from '../job/qube-job.ts';
import { reportedStates } from '../report/reported-states.ts';
import type { TargetRecord } from '../report/target-record.ts';
import { judge, matchedNoTop } from '../report/verdict.ts';
import { appliesStates, effectOf, isDryRun } from '../run/calls.ts';
import type { Run } from '../run/run.ts';
import { NO_REVISION, revertRoot } from './revert-root.ts';
import { RevisionHold } from './revision-hold.ts';

type TemplateJob = (beforeHalt?: (result: JobResult) => Promise<void>) => Promise<JobEnd>;

const PATHS_NAMED = 5;

const mayChange = ({ options }: Run, { call }: TargetRecord): boolean =>
  effectOf(call) !== 'reads' && !isDryRun(call, options.settings);

/** A state that was cut off may have changed anything. */
function hasChanged(run: Run, record: TargetRecord, { value, error }: JobResult): boolean {
  if (!mayChange(run, record)) return false;
  if (!appliesStates(record.call)) return true;
  const states = reportedStates(value);
  if (states?.some(({ changed, result }) => changed && result !== null)) return true;
  // The pillar or the grains may have made it a dry run.
  if (states?.some(({ result }) => result === null)) return false;
  return (!states || error !== undefined) && record.hasBegun;
}

const isHalted = async ({ admin }: Run, name: string): Promise<boolean> =>
  (await persistently(() => findQube(admin, name)))?.state === 'Halted';

const withNote = (end: JobEnd, note: string): JobEnd => ({
  ...end,
  result: { ...end.result, notes: [...(end.result.notes ?? []), note] },
});

async function rollBack(run: Run, hold: RevisionHold, end: JobEnd): Promise<JobEnd> {
  const [revision] = (await hold.gained(hold.root)).fresh;
  if (!(await isHalted(run, hold.qube))) throw new QctlError('it is still running');
  if (!revision) throw new QctlError('Qubes kept no revision of it');
  await revertRoot(run, hold, revision);
  await hold.markIdle();
  run.history.add({ type: 'rolled-back', qube: hold.qube });
  const paths = (reportedStates(end.result.value) ?? []).flatMap(changedPaths);
  const kept = paths.filter((path) => PRIVATE_VOLUME.test(path));
  const back: JobEnd = { ...end, rollback: 'rolled back' };
  return kept.length === 0
    ? back
    : withNote(back, `still changed, as a private volume is never reverted: ${firstFew(kept, PATHS_NAMED)}`);
}

/** Tells the history what the boot's revision is: the way back from its changes, or idle. */
async function account(run: Run, hold: RevisionHold, isIdle: boolean): Promise<void> {
  if (isIdle) return hold.markIdle();
  const { qube, uuid } = hold;
  const [revision] = (await hold.gained(hold.root)).fresh;
  run.history.add(
    revision ? { type: 'root', qube, uuid, revision } : { type: 'irreversible', qube, what: NO_REVISION },
  );
}

async function withoutHold(run: Run, record: TargetRecord, job: TemplateJob, why: string): Promise<JobEnd> {
  const end = await job();
  const what = `its root volume, as ${why}`;
  if (hasChanged(run, record, end.result)) run.history.add({ type: 'irreversible', qube: record.target, what });
  return end;
}

/** Runs a template's job so that it costs no revision unless it changes something, and rolls it back if that is asked. */
export async function bootTemplate({ run, power }: Dispatch, record: TargetRecord, job: TemplateJob): Promise<JobEnd> {
  const { target, call } = record;
  const mayRollBack = Boolean(run.options.rollback) && appliesStates(call) && mayChange(run, record);
  const refusal = (why: string, hint: string): QctlError =>
    new QctlError(`nothing was applied, as it could not be rolled back: ${why}`, {
      hint: `${hint}, or leave out --rollback.`,
    });
  if (!(await isHalted(run, target))) {
    if (mayRollBack) throw refusal('it is running', `Run 'qvm-shutdown --wait ${target}' first`);
    // No revision lies between what the user has done there and what the run does.
    return withoutHold(run, record, job, 'it was running before the run');
  }
  const purpose = { mayChange: mayChange(run, record), run: run.history.id };
  const hold = await RevisionHold.read(run, target, purpose).catch((error: unknown) => {
    const why = `its revisions cannot be read: ${describeError(error).split('\n')[0]}`;
    if (mayRollBack) throw refusal(why, 'Try again');
    record.emit({ type: 'warning', diagnostic: { message: `${why}; this boot may push one out` } });
  });
  if (!hold) return withoutHold(run, record, job, 'its revisions could not be read');
  if (mayRollBack && hold.root.found < 0)
    throw refusal('its snapshots are turned off', `Run 'qvm-volume config ${target}:root revisions_to_keep 1' first`);

  const fails = (result: JobResult): boolean =>
    mayRollBack && record.hasBegun && !matchedNoTop(result) && judge(call, result).verdict === 'error';
  // The way back from an earlier pass of this run leads back from this boot too.
  const isIdle = (result: JobResult): boolean => !hasChanged(run, record, result) || run.history.hasRootOf(target);
  const faults: string[] = [];
  const fault = (what: string) => (error: unknown) =>
    void faults.push(`${what}: ${describeError(error).split('\n')[0]}`);
  let end: JobEnd;
  try {
    await hold.keepAll(mayRollBack);
    end = await job(async (result) => {
      if (!fails(result) && !isIdle(result)) await hold.keepAsUsual();
      if (power.willHalt(target)) await hold.halting();
    });
    const isFailed = fails(end.result);
    const back = isFailed ? await rollBack(run, hold, end).catch(fault('it was not rolled back')) : undefined;
    if (!back) await account(run, hold, isIdle(end.result)).catch(fault('its revisions could not be read'));
    end = back ?? { ...end, rollback: isFailed ? 'not rolled back' : undefined };
  } finally {
    await hold.release().catch(fault('the next run must put its revisions_to_keep back'));
  }
  return { ...end, faults: [...end.faults, ...faults] };
}
