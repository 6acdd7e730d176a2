import { QctlError } from '../diagnostics/diagnostic.ts';
import { agentBootstrap } from '../host/agent/bootstrap.ts';
import type { Dom0 } from '../minion/dom0.ts';
import { isQubesdError } from '../qubesd/client.ts';
import { getFeature } from '../qubesd/features.ts';
import type { Qube } from '../qubesd/qubes.ts';
import type { PyDict } from '../render/python/dict.ts';
import { BOOT_SECONDS, HANG_UP_SECONDS } from '../transport/limits.ts';
import type { Program } from '../transport/program.ts';
import { callService, waitForBoot } from '../transport/qrexec.ts';
import { runSession, type JobResult } from '../transport/session.ts';
import { onAbort, untilAborted } from '../transport/aborts.ts';
import type { Worker } from '../transport/worker-process.ts';
import { Attempt } from './attempt.ts';
import { withoutOverride } from './calls.ts';
import type { Inventory } from './inventory.ts';
import type { Isolation } from './isolation.ts';
import type { MemoryGate } from './memory-gate.ts';
import { NO_MEMORY, type Power } from './power.ts';
import type { RunOptions } from './run.ts';
import type { TargetRecord } from './target-record.ts';
import { mishapOf, watchQube } from './watch-qube.ts';

/** What the jobs of one pass share. */
export interface Dispatch {
  readonly options: RunOptions;
  readonly dom0: Dom0;
  readonly inventory: Inventory;
  readonly power: Power;
  readonly isolation: Isolation;
  readonly memory: MemoryGate;
  readonly timeoutSeconds: number;
}

/** A target whose turn has come. */
export interface Turn {
  readonly qube: Qube;
  readonly record: TargetRecord;
  readonly pillar: Promise<PyDict>;
}

export interface JobEnd {
  readonly result: JobResult;
  /** What went wrong while cleaning up. */
  readonly faults: readonly string[];
  readonly lackedMemory?: boolean;
}

export const NOT_STARTED = 'interrupted; nothing was applied';

async function reachTarget(
  { options, inventory, power }: Dispatch,
  record: TargetRecord,
  attempt: Attempt,
): Promise<Program> {
  const { target } = record;
  if ((await getFeature(inventory.admin, target, 'os', { withTemplate: true })) === 'Windows') {
    throw new QctlError('it runs Windows, and only a qube with python3 can be configured');
  }
  const started = await untilAborted(power.start(target, attempt.signal), attempt.signal);
  if (started && !(await waitForBoot(options.site, target, attempt.signal))) {
    const message = `it had not finished booting after ${BOOT_SECONDS} s, and is configured all the same`;
    record.emit({ type: 'warning', diagnostic: { message } });
  }
  const shell = await callService(options.site, target, 'qubes.VMShell');
  attempt.defer('its connection did not close', () => shell.end(HANG_UP_SECONDS));
  // The agent starts while its worker does.
  shell.stdin.write(agentBootstrap());
  return shell;
}

/**
 * The target and its worker start side by side. If one fails, the other is called off and waited for. Nothing boots
 * for a pillar that does not render, but a qube that runs already is reached meanwhile.
 */
async function startBoth(dispatch: Dispatch, turn: Turn, attempt: Attempt): Promise<[Program, Worker]> {
  const { qube, record, pillar } = turn;
  const unlisten = onAbort(dispatch.options.stop, () => attempt.callOff(NOT_STARTED));
  async function after<T>(awaited: Promise<unknown> | undefined, start: () => Promise<T>): Promise<T> {
    await awaited;
    attempt.signal.throwIfAborted();
    return start();
  }
  try {
    const both = [
      after(qube.state === 'Running' ? undefined : pillar, () => reachTarget(dispatch, record, attempt)),
      after(pillar, () => dispatch.isolation.startWorker(qube.name, attempt)),
    ] as const;
    await Promise.all(both.map((start) => start.catch((error: unknown) => attempt.callOff(error))));
    attempt.signal.throwIfAborted();
    return await Promise.all(both);
  } finally {
    unlisten();
  }
}

async function configure(dispatch: Dispatch, turn: Turn, attempt: Attempt): Promise<JobResult> {
  const { options, dom0, inventory } = dispatch;
  const { record } = turn;
  const { name, klass } = turn.qube;
  const [target, worker] = await startBoth(dispatch, turn, attempt);
  const pillar = await turn.pillar;
  record.phase('rendering');
  const unwatch = watchQube(inventory.admin, name, (cause) => attempt.callOff(cause));
  const job = { id: name, klass, call: withoutOverride(record.call), settings: options.settings, pillar };
  const session = runSession({ job, worker, target, files: dom0.filesForQubes, emit: record.emit, stop: options.stop });
  const result = await untilAborted(session, attempt.signal).finally(unwatch);
  if (result.exitCode === 0) return result;
  const mishap = await mishapOf(inventory.admin, name);
  return record.withAccount({ ...result, error: mishap ?? result.error });
}

async function tryOnce(dispatch: Dispatch, turn: Turn): Promise<JobEnd> {
  const { qube, record } = turn;
  const { options, power, timeoutSeconds } = dispatch;
  const attempt = new Attempt();
  const timer = setTimeout(() => attempt.callOff(`timed out after ${timeoutSeconds} s`), timeoutSeconds * 1000);
  // The pillar has a limit of its own, and takes nothing from the qube's.
  void Promise.allSettled([turn.pillar]).then(() => timer.refresh());
  const unlisten = onAbort(options.kill, () => attempt.callOff('interrupted'));
  record.phase('starting');
  const end = await configure(dispatch, turn, attempt).then(
    (result) => ({ result }),
    (error: unknown) => ({ result: record.brokenOff(error), lackedMemory: isQubesdError(error, NO_MEMORY) }),
  );
  clearTimeout(timer);
  unlisten();
  record.phase('halting');
  attempt.deferLast('it did not halt cleanly', () => power.restore(qube.name));
  return { ...end, faults: await attempt.cleanUp() };
}

/** Starts a qube, runs the call there, and puts the qube back as it was, whatever happens in between. */
export function runJob(dispatch: Dispatch, turn: Turn): Promise<JobEnd> {
  return dispatch.memory.run(
    () => tryOnce(dispatch, turn),
    ({ lackedMemory = false, faults }) => lackedMemory && faults.length === 0,
    () => turn.record.phase('waiting', 'for memory'),
  );
}
