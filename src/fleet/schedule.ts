import PQueue from 'p-queue';
import { QctlError } from '../diagnostics/diagnostic.ts';
import { within } from '../host/within.ts';
import type { PyDict } from '../render/python/dict.ts';
import { untilAborted } from '../transport/aborts.ts';
import { appliesStates } from './calls.ts';
import type { QubesPlan, Target } from './plan.ts';
import { NOT_STARTED, runJob, type Dispatch } from './qube-job.ts';
import { withQubeLock } from './qube-lock.ts';
import { QubeLog } from './qube-log.ts';
import { restartNotes } from './restart-notes.ts';
import type { TargetOutcome } from './run.ts';
import { HELD_BACK, matchedNoTop, NO_TOP } from './verdict.ts';

type PlannedJob = QubesPlan['jobs'][number];

/** Renders the pillar, and only then logs the call, with the pillar's secrets masked. */
async function prepare({ options, dom0, timeoutSeconds }: Dispatch, { qube, record }: Target): Promise<PyDict> {
  const warn = (message: string): void => record.emit({ type: 'warning', diagnostic: { message } });
  const pillar = untilAborted(record.pillar(dom0.context), options.kill);
  const settled = await within(timeoutSeconds, pillar);
  if (!settled) throw new QctlError(`its pillar did not render within ${timeoutSeconds} s`);
  record.log = new QubeLog(options.site, qube.name, warn);
  record.log.calling(record.call, record.secrets);
  return pillar;
}

async function runLocked(dispatch: Dispatch, target: Target): Promise<TargetOutcome> {
  const { qube, record } = target;
  const { result, faults } = await runJob(dispatch, { qube, record, pillar: prepare(dispatch, target) });
  if (appliesStates(record.call) && matchedNoTop(result) && faults.length === 0) return record.skip(NO_TOP);
  const restarts = await restartNotes(dispatch, qube.name, result.value).catch(() => []);
  return record.finish({ ...result, notes: [...(result.notes ?? []), ...restarts] }, faults);
}

function runTarget(dispatch: Dispatch, target: Target): Promise<TargetOutcome> {
  if (dispatch.options.stop.aborted) throw new QctlError(NOT_STARTED);
  return withQubeLock(dispatch.options, target.qube.name, () => runLocked(dispatch, target));
}

/** Runs each job as soon as those that it depends on have ended and the queue has room. */
export async function runJobs(
  dispatch: Dispatch,
  jobs: QubesPlan['jobs'],
  concurrency: number,
  onEnd: (outcome: TargetOutcome) => void,
): Promise<void> {
  const { keepGoing, stop } = dispatch.options;
  const queue = new PQueue({ concurrency });
  const byName = new Map(jobs.map((job) => [job.qube.name, job]));
  const outcomes = new Map<string, Promise<TargetOutcome>>();
  const awaited = new Set(jobs.flatMap(({ templates, netvms }) => [...templates, ...netvms]));

  async function schedule(job: PlannedJob): Promise<TargetOutcome> {
    const { qube, record, templates, netvms } = job;
    const before = [...templates, ...netvms];
    record.phase('waiting', before.length > 0 ? `for ${before.join(', ')}` : undefined);
    const ended = await Promise.all(before.map(outcomeOf));
    // The farthest template that failed is the cause, as the nearer ones were held back by it.
    const failed = ended.slice(0, templates.length).findLast(({ verdict }) => verdict === 'error');
    if (failed && appliesStates(record.call) && !keepGoing && !stop.aborted) {
      throw new QctlError(`${HELD_BACK}: its template ${failed.target} failed`, {
        hint: 'Nothing was applied. Add --keep-going to configure it all the same.',
      });
    }
    if (before.length > 0) record.phase('waiting');
    return queue.add(() => runTarget(dispatch, job), { priority: awaited.has(qube.name) ? 1 : 0 });
  }

  function outcomeOf(name: string): Promise<TargetOutcome> {
    const job = byName.get(name)!;
    if (!outcomes.has(name)) {
      const outcome = schedule(job).catch((error: unknown) => job.record.finish(job.record.brokenOff(error)));
      outcomes.set(name, outcome);
    }
    return outcomes.get(name)!;
  }

  await Promise.all(jobs.map(({ qube }) => outcomeOf(qube.name).then(onEnd)));
}
