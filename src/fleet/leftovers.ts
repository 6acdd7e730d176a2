import type { Site } from '../config/site.ts';
import { describeError } from '../diagnostics/format.ts';
import { AdminClient } from '../qubesd/client.ts';
import { listQubes } from '../qubesd/qubes.ts';
import { removeDisposable, runLock, runOf } from './disposable-lifecycle.ts';
import { Lock, qubeLock } from './lock.ts';
import { DOM0, type RunOptions } from './run.ts';
import { bootOf, readStarted, startedLocks } from './started-qubes.ts';

/** A qube that has been up for longer may have been put to use meanwhile, so its halting is left to the user. */
export const RECENT_BOOT_SECONDS = 600;

interface Sweep {
  readonly site: Site;
  readonly admin: AdminClient;
  readonly warn: (message: string, hint?: string) => void;
}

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

async function removeDisposables({ site, admin, warn }: Sweep): Promise<void> {
  for (const { name, klass } of await listQubes(admin)) {
    const run = klass === 'DispVM' ? runOf(name) : undefined;
    if (!run) continue;
    await ifOrphaned(runLock(site, run), async () => {
      await removeDisposable(admin, name);
      warn(`removed ${name}, which a killed run left behind`);
    });
  }
}

/** It is only asked to halt. qubesd refuses for a netvm that has clients, and for a qube that is paused. */
async function haltIfFree({ site, admin }: Sweep, name: string): Promise<boolean> {
  const lock = qubeLock(site, name);
  try {
    if (!(await lock.tryTake())) return false;
    await admin.call('admin.vm.Shutdown', name, 'wait');
    return true;
  } catch {
    return false;
  } finally {
    lock.release();
  }
}

async function haltStarted(sweep: Sweep, name: string, notedBoot: string): Promise<void> {
  const boot = await bootOf(sweep.admin, name);
  if (boot === '' || (notedBoot !== '' && notedBoot !== boot)) return;
  const isSafe = notedBoot === boot && Date.now() / 1000 - Number(boot) < RECENT_BOOT_SECONDS;
  if (isSafe && (await haltIfFree(sweep, name))) return sweep.warn(`halted ${name}, which a killed run left running`);
  const hint = `It may be in use by now. If it is not, run 'qvm-shutdown ${name}'.`;
  sweep.warn(`a killed run started ${name}, and it is left running`, hint);
}

/** Undoes what killed runs left. A failure here is not this run's, and so only a warning. */
export async function cleanUpLeftovers({ site, onEvent }: RunOptions): Promise<void> {
  const warn: Sweep['warn'] = (message, hint) =>
    onEvent({ target: DOM0, type: 'warning', diagnostic: { message, hint } });
  const sweep = { site, warn, admin: new AdminClient(site.qubesdSocket) };
  try {
    await removeDisposables(sweep);
    for (const name of startedLocks(site)) {
      const lock = new Lock(site, name);
      await ifOrphaned(lock, async () => {
        for (const [qube, boot] of readStarted(lock)) await haltStarted(sweep, qube, boot);
      });
    }
  } catch (error) {
    warn(`cannot clean up after earlier runs: ${describeError(error)}`);
  }
}
