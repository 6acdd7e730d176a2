import { describeError } from '../../base/diagnostics/format.ts';
import { spareIdOf } from '../../protocol/spare-name.ts';
import { listQubes } from '../../qubesd/qubes.ts';
import { Lock, qubeLock } from '../run/lock.ts';
import type { Run } from '../run/run.ts';
import { removeDisposable, runLock, runOf } from './disposables.ts';
import { haltKeepingRevisions, releaseKilledHolds } from './killed-holds.ts';
import { bootOf, readStarted, startedLocks } from './started-qubes.ts';

/** A qube that has been up for longer may have been put to use meanwhile, so its halting is left to the user. */
export const RECENT_BOOT_SECONDS = 600;

/** A run's lock is free only once the run is dead. */
async function ifOrphaned(lock: Lock, cleanUp: () => Promise<void>): Promise<void> {
  let isDone = false;
  try {
    if (!(await lock.tryTake())) return;
    await cleanUp();
    isDone = true;
  } finally {
    if (isDone) lock.discard();
    else lock.release();
  }
}

/** A rebuild's spare template goes the same way. */
async function removeDisposables(run: Run): Promise<void> {
  const { admin, options } = run;
  for (const { name, klass } of await listQubes(admin)) {
    const id = klass === 'DispVM' ? await runOf(admin, name) : klass === 'TemplateVM' && spareIdOf(name);
    if (!id) continue;
    await ifOrphaned(runLock(options.site, id), async () => {
      await removeDisposable(admin, name);
      run.warn(`removed ${name}, which a killed run left behind`);
    });
  }
}

/** It is only asked to halt. qubesd refuses for a netvm that has clients, and for a qube that is paused. */
async function haltIfFree(run: Run, name: string): Promise<boolean> {
  const lock = qubeLock(run.options.site, name);
  try {
    if (!(await lock.tryTake())) return false;
    await haltKeepingRevisions(run, name, () => run.admin.call('admin.vm.Shutdown', name, 'wait'));
    return true;
  } catch {
    return false;
  } finally {
    lock.release();
  }
}

async function haltStarted(run: Run, name: string, notedBoot: string): Promise<void> {
  const boot = await bootOf(run.admin, name);
  if (boot === '' || (notedBoot !== '' && notedBoot !== boot)) return;
  const isSafe = notedBoot === boot && Date.now() / 1000 - Number(boot) < RECENT_BOOT_SECONDS;
  if (isSafe && (await haltIfFree(run, name))) return run.warn(`halted ${name}, which a killed run left running`);
  const hint = `It may be in use by now. If it is not, run 'qvm-shutdown ${name}'.`;
  run.warn(`a killed run started ${name}, and it is left running`, hint);
}

/** Undoes what killed runs left. A failure here is not this run's, and so only a warning. */
export async function cleanUpLeftovers(run: Run): Promise<void> {
  const { site } = run.options;
  try {
    await removeDisposables(run);
    for (const name of startedLocks(site)) {
      const lock = new Lock(site, name);
      await ifOrphaned(lock, async () => {
        for (const [qube, boot] of readStarted(lock.file)) await haltStarted(run, qube, boot);
      });
    }
    await releaseKilledHolds(run);
  } catch (error) {
    run.warn(`cannot clean up after earlier runs: ${describeError(error)}`);
  }
}
