import { onAbort, untilAborted } from '../../base/async/aborts.ts';
import { timeLimit } from '../../base/async/within.ts';
import type { PyDict } from '../../base/python/dict.ts';
import type { FileServer } from '../../engine/fileserver/file-server.ts';
import { agentBootstrap } from '../../protocol/from-agent/bootstrap.ts';
import type { Program } from '../../protocol/from-worker/program.ts';
import { runSession, type JobResult } from '../../protocol/from-worker/session.ts';
import type { Worker } from '../../protocol/from-worker/worker-process.ts';
import { BOOT_SECONDS, HANG_UP_SECONDS } from '../../protocol/limits.ts';
import { isQubesdError } from '../../qubesd/client.ts';
import type { Qube } from '../../qubesd/qubes.ts';
import { NO_MEMORY } from '../../qubesd/start.ts';
import type { ChangeTracker } from '../changed/tracker.ts';
import type { Dom0 } from '../open.ts';
import type { Inventory } from '../plan/inventory.ts';
import type { MemoryQueue } from '../power/memory-queue.ts';
import type { MemoryReclaimer } from '../power/memory-reclaimer.ts';
import { freeMemory } from '../power/netvms.ts';
import type { Power } from '../power/power.ts';
import { powerFailureOf, watchQube } from '../power/watch-qube.ts';
import type { TargetRecord } from '../report/target-record.ts';
import { NotStartedError } from '../report/verdict.ts';
import { withoutOverride } from '../run/calls.ts';
import type { Run } from '../run/run.ts';
import { Attempt } from './attempt.ts';
import { callService, waitForBoot } from './qrexec.ts';
import type { SpareWorkers } from './spare-workers.ts';

/** What the jobs of one pass share. */
export interface Dispatch {
  readonly run: Run;
  readonly dom0: Dom0;
  readonly inventory: Inventory;
  readonly tracker: ChangeTracker;
  readonly power: Power;
  readonly workers: SpareWorkers;
  readonly memory: MemoryQueue;
  readonly reclaimer: MemoryReclaimer;
  readonly timeoutSeconds: number;
}

/** A target whose turn has come. */
export interface QubeTurn {
  readonly qube: Qube;
  readonly record: TargetRecord;
  /** It rejects for any mistake that dom0 can see by itself. */
  readonly pillar: Promise<PyDict>;
  /** What its worker is served. */
  readonly files: FileServer;
  /** Gives the job's place in the queue to the next, once all that is left is to halt. */
  readonly leavePlace: () => void;
  /** The qube that is started and configured in the target's place, while that is rebuilt. */
  readonly spare?: string;
  /** Awaited once the result is known, while the qube still runs. */
  readonly beforeHalt?: (result: JobResult) => Promise<void>;
}

export interface JobEnd {
  readonly result: JobResult;
  /** What went wrong while cleaning up. */
  readonly faults: readonly string[];
  /** What kept the job from coming to a result. */
  readonly error?: unknown;
  /** How a rollback went, for the verdict. */
  readonly rollback?: 'rolled back' | 'not rolled back';
}

async function reachTarget(
  { run: { options }, inventory, power }: Dispatch,
  { record, spare }: QubeTurn,
  attempt: Attempt,
): Promise<Program> {
  const target = spare ?? record.target;
  const lease = power.lease(inventory, target, attempt.signal);
  attempt.deferLast('it did not halt cleanly', () => lease.end());
  const isFresh = await untilAborted(lease.started, attempt.signal);
  if (isFresh && !(await waitForBoot(options.site, target, attempt.signal))) {
    const message = `it had not finished booting after ${BOOT_SECONDS} s, and is configured all the same`;
    record.emit({ type: 'warning', diagnostic: { message } });
  }
  const shell = await callService(options.site, target, 'qubes.VMShell');
  attempt.defer('its connection did not close', () => shell.end(HANG_UP_SECONDS));
  // The agent starts while its worker does.
  shell.stdin.write(agentBootstrap());
  return shell;
}

/** The workers that wait for later jobs give way, and then the netvms that were started for earlier ones. */
async function giveBackMemory({ run, power, workers }: Dispatch): Promise<boolean> {
  return (await workers.giveUp()) || freeMemory(run, power);
}

/**
 * The target and its worker start side by side. If one fails, the other is called off and waited for. Nothing boots
 * for a pillar that does not render, but a qube that runs already is reached meanwhile.
 */
async function startBoth(dispatch: Dispatch, turn: QubeTurn, attempt: Attempt): Promise<[Program, Worker]> {
  const { qube, pillar } = turn;
  const unlisten = onAbort(dispatch.run.options.stop, () => attempt.callOff(new NotStartedError()));
  async function after<T>(awaited: Promise<unknown> | undefined, start: () => Promise<T>): Promise<T> {
    await awaited;
    attempt.signal.throwIfAborted();
    return dispatch.reclaimer.retry(start, () => giveBackMemory(dispatch), attempt.signal);
  }
  try {
    const both = [
      after(qube.state === 'Running' ? undefined : pillar, () => reachTarget(dispatch, turn, attempt)),
      after(pillar, () => dispatch.workers.take(qube.name, attempt)),
    ] as const;
    await Promise.all(both.map((start) => start.catch((error: unknown) => attempt.callOff(error))));
    attempt.signal.throwIfAborted();
    return await Promise.all(both);
  } finally {
    unlisten();
  }
}

async function configure(dispatch: Dispatch, turn: QubeTurn, attempt: Attempt): Promise<JobResult> {
  const { run, power } = dispatch;
  const { options } = run;
  const { record } = turn;
  const { name, klass } = turn.qube;
  const [target, worker] = await startBoth(dispatch, turn, attempt);
  const pillar = await turn.pillar;
  record.phase('rendering');
  const unwatch = watchQube(power, turn.spare ?? name, (cause) => attempt.callOff(cause));
  const { call, secrets } = record;
  const job = { id: name, klass, call: withoutOverride(call), settings: options.settings, pillar, secrets };
  const session = runSession({ job, worker, target, files: turn.files, emit: record.emit, stop: options.stop });
  const result = await untilAborted(session, attempt.signal).finally(unwatch);
  if (result.exitCode === 0) return result;
  return record.withAccount({
    ...result,
    error: (await powerFailureOf(run.admin, turn.spare ?? name)) ?? result.error,
  });
}

/** Starts a qube, runs the call there, and puts the qube back as it was, whatever happens in between. */
export async function tryOnce(dispatch: Dispatch, turn: QubeTurn): Promise<JobEnd> {
  const { record } = turn;
  const { run, timeoutSeconds } = dispatch;
  const attempt = new Attempt();
  // The pillar has a limit of its own, and takes nothing from the qube's.
  let hasPillar = false;
  void Promise.allSettled([turn.pillar]).then(() => (hasPillar = true));
  const expire = (): void => attempt.callOff(`timed out after ${timeoutSeconds} s`);
  const limit = timeLimit(timeoutSeconds, expire, () => hasPillar);
  const unlisten = onAbort(run.options.kill, () => attempt.callOff('interrupted'));
  record.phase('starting');
  const end = await configure(dispatch, turn, attempt).then(
    (result) => ({ result }),
    (error: unknown) => ({ result: record.brokenOff(error), error }),
  );
  limit.cancel();
  unlisten();
  record.phase('halting');
  await turn.beforeHalt?.(end.result).catch(() => undefined);
  if (!('error' in end && isQubesdError(end.error, NO_MEMORY))) turn.leavePlace();
  return { ...end, faults: await dispatch.reclaimer.during(attempt.cleanUp()) };
}

const lackedMemory = ({ error, faults }: JobEnd): boolean => isQubesdError(error, NO_MEMORY) && faults.length === 0;

/** Tries again for as long as other jobs hold the memory. Each try may be a boot, and so make a revision. */
export function runJob({ memory }: Dispatch, record: TargetRecord, oneTry: () => Promise<JobEnd>): Promise<JobEnd> {
  return memory.run(oneTry, lackedMemory, () => record.phase('waiting', 'for memory'));
}
