import PQueue from 'p-queue';
import { onAbort } from '../../base/async/aborts.ts';
import { deferred, type Deferred } from '../../base/async/deferred.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { PyDict } from '../../base/python/dict.ts';
import { forgetRecord } from '../changed/records.ts';
import { withHistoryNotes } from '../history/review.ts';
import { runJob, tryOnce, type Dispatch, type JobEnd, type QubeTurn } from '../job/qube-job.ts';
import type { QubesPlan, SelectedQube } from '../plan/plan.ts';
import { bootTemplate } from '../power/template-boot.ts';
import { persistenceNotes } from '../report/persistence-notes.ts';
import { HELD_BACK, matchedNoTop, NO_TOP, NotStartedError, UNCHANGED } from '../report/verdict.ts';
import { appliesStates, effectOf, isDryRun } from './calls.ts';
import type { TargetOutcome } from './events.ts';
import { Preparation } from './preparation.ts';
import { withQubeLock } from './qube-lock.ts';
import { concurrencyOf } from './run-settings.ts';

type PlannedJob = QubesPlan['jobs'][number];

/** A job leaves its place in the queue as its qube begins to halt, and has ended once that has halted. */
interface Stages {
  readonly left: Deferred<void>;
  readonly ended: Deferred<TargetOutcome>;
}

/** What the queue gives a job with its place. */
interface Place {
  readonly pillar: () => Promise<PyDict>;
  readonly leave: () => void;
}

async function configure(
  dispatch: Dispatch,
  target: SelectedQube,
  place: Place,
  files: QubeTurn['files'],
): Promise<TargetOutcome> {
  const { qube, record } = target;
  const turn = { qube, record, files, leavePlace: place.leave };
  const source = dispatch.run.options.rebuilds?.get(qube.name);
  if (source) {
    const { rebuildTemplate } = await import('./rebuild.ts');
    return rebuildTemplate(dispatch, { ...turn, pillar: place.pillar() }, source);
  }
  let pillar: Promise<PyDict> | undefined;
  const job = (beforeHalt?: QubeTurn['beforeHalt']): Promise<JobEnd> =>
    tryOnce(dispatch, { ...turn, pillar: (pillar ??= place.pillar()), beforeHalt });
  const { result, faults, error, rollback } = await runJob(dispatch, record, () =>
    qube.klass === 'TemplateVM' ? bootTemplate(dispatch, record, job) : job(),
  );
  if (faults.length === 0 && error instanceof NotStartedError) throw error;
  if (faults.length === 0 && appliesStates(record.call) && matchedNoTop(result)) return record.skip(NO_TOP);
  if (rollback === 'rolled back') return record.finish(result, faults, rollback);
  const notes = await persistenceNotes(dispatch, qube, result.value).catch(() => []);
  return record.finish(
    withHistoryNotes(dispatch.run.history, record, { ...result, notes: [...(result.notes ?? []), ...notes] }),
    faults,
    rollback,
  );
}

/** Every job that may change its qube is recorded for `--changed`. A store that cannot be used fails none. */
async function runLocked(dispatch: Dispatch, target: SelectedQube, place: Place): Promise<TargetOutcome> {
  const { run, dom0, tracker } = dispatch;
  const { call } = target.record;
  const mayChange = effectOf(call) !== 'reads' && !isDryRun(call, run.options.settings);
  // A rebuilt template is a new one to its qubes, even if no state changes it.
  if (run.options.rebuilds?.has(target.qube.name))
    run.history.attempt((store) => forgetRecord(store, target.qube.name));
  const recording = mayChange ? run.history.attempt(() => tracker.begin(target)) : undefined;
  const outcome = await configure(dispatch, target, place, recording?.files ?? dom0.filesForQubes);
  await recording?.end(outcome).catch(() => undefined);
  return outcome;
}

async function runTarget(dispatch: Dispatch, target: SelectedQube, place: Place): Promise<TargetOutcome> {
  if (dispatch.run.options.stop.aborted) throw new NotStartedError();
  return withQubeLock(dispatch.run, target.qube.name, () => runLocked(dispatch, target, place));
}

/** Runs each job as soon as those that it depends on have ended and the queue has room. The earlier jobs go first. */
export async function runJobs(
  dispatch: Dispatch,
  jobs: QubesPlan['jobs'],
  onEnd: (outcome: TargetOutcome) => void,
): Promise<void> {
  const { run, workers } = dispatch;
  const { keepGoing, stop, settings } = run.options;
  const queue = new PQueue({ concurrency: concurrencyOf(settings) });
  const preparation = new Preparation(dispatch);
  /** The jobs that wait only for a place. */
  const queued = new Set<PlannedJob>();
  const stages = new Map(
    jobs.map(({ qube }) => [qube.name, { left: deferred<void>(), ended: deferred<TargetOutcome>() }]),
  );
  const stagesOf = (name: string): Stages => stages.get(name)!;

  function prepareNextInLine(): void {
    const next = stop.aborted ? [] : jobs.filter((job) => queued.has(job)).slice(0, queue.concurrency);
    for (const job of next) preparation.begin(job);
  }

  async function schedule(job: PlannedJob, rank: number): Promise<TargetOutcome> {
    const { qube, record, templates, netvms } = job;
    const before = [...templates, ...netvms];
    record.phase('waiting', before.length > 0 ? `for ${before.join(', ')}` : undefined);
    await Promise.all(before.map((name) => stagesOf(name).left.promise));
    const isUnchanged = job.differences?.length === 0;
    if (!stop.aborted && !isUnchanged) workers.expect(qube.name, rank);
    const ended = await Promise.all(before.map((name) => stagesOf(name).ended.promise));
    // The farthest template that failed is the cause, as the nearer ones were held back by it.
    const failed = ended.slice(0, templates.length).findLast(({ verdict }) => verdict === 'error');
    if (failed && appliesStates(record.call) && !keepGoing && !stop.aborted) {
      throw new QctlError(`${HELD_BACK}: its template ${failed.target} failed`, {
        hint: 'Nothing was applied. Add --keep-going to configure it all the same.',
      });
    }
    if (isUnchanged && (await dispatch.tracker.differences(job)).length === 0) return record.skip(UNCHANGED);
    if (before.length > 0) record.phase('waiting');
    const [place, { left }] = [deferred<void>(), stagesOf(qube.name)];
    queued.add(job);
    void queue.add(() => (queued.delete(job), place.resolve(), left.promise), { priority: -rank });
    prepareNextInLine();
    await place.promise;
    prepareNextInLine();
    return runTarget(dispatch, job, { pillar: () => preparation.pillarOf(job), leave: left.resolve });
  }

  const unlisten = onAbort(stop, () => void workers.giveUp());
  const runs = jobs.map(async (job, rank) => {
    const { qube, record } = job;
    const outcome = await schedule(job, rank).catch((error: unknown) =>
      error instanceof NotStartedError ? record.skip(error.message) : record.finish(record.brokenOff(error)),
    );
    workers.forget(qube.name);
    stagesOf(qube.name).left.resolve();
    stagesOf(qube.name).ended.resolve(outcome);
    onEnd(outcome);
  });
  await Promise.all(runs).finally(unlisten);
}
