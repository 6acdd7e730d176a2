import { printableLine } from '../base/diagnostics/printable.ts';
import { isQubesdError, QubesdError, type AdminClient } from './client.ts';
import { followEvents } from './events.ts';
import { foreseeShortage } from './memory.ts';
import { OWN_PREFIX, restoreDisposable, saveDisposables, type SavedDisposable } from './named-disposables.ts';
import { getProperty } from './properties.ts';
import { findQube } from './qubes.ts';

export const NO_MEMORY = 'QubesMemoryError';

type Starter = () => Promise<unknown>;

async function startDisposable(admin: AdminClient, saved: SavedDisposable, start: Starter): Promise<void> {
  const shortage = await foreseeShortage(admin, saved.name);
  if (shortage) throw new QubesdError(NO_MEMORY, shortage);
  let reason: string | undefined;
  const stop = await followEvents(admin, ({ subject, name, details }) => {
    if (subject === saved.name && name === 'domain-start-failed') reason ??= details.reason;
  });
  try {
    await start();
  } catch (error) {
    await restoreDisposable(admin, saved);
    // Where the deletion fails too, qubesd tells of that, and only the event has the cause.
    if (!reason || !isQubesdError(error, 'QubesVMInUseError')) throw error;
    throw new QubesdError(/not enough memory/i.test(reason) ? NO_MEMORY : 'QubesException', printableLine(reason));
  } finally {
    stop();
  }
}

/**
 * Starts a qube whose netvms run, and never loses it. `what` names the qube in the message. The error keeps its kind,
 * so that a lack of memory can be waited out.
 */
export async function startQube(
  admin: AdminClient,
  name: string,
  what: string,
  start: Starter = () => admin.call('admin.vm.Start', name),
): Promise<void> {
  try {
    const qube = name.startsWith(OWN_PREFIX) ? undefined : await findQube(admin, name);
    const [saved] = await saveDisposables(admin, qube ? [qube] : []);
    await (saved ? startDisposable(admin, saved, start) : start());
  } catch (error) {
    if (!(error instanceof QubesdError)) throw error;
    const cause = error.kind === NO_MEMORY ? `too little memory: ${error.message}` : error.message;
    throw new QubesdError(error.kind, `${what} did not start: ${cause}`, error.hint);
  }
}

/** qubesd would start the netvms by itself, and hide why one of them failed. */
export async function startWithNetvms(admin: AdminClient, name: string, start?: Starter): Promise<void> {
  const netvm = (await getProperty(admin, name, 'netvm')).value;
  if (netvm && (await findQube(admin, netvm))?.state === 'Halted') await startWithNetvms(admin, netvm);
  await startQube(admin, name, name, start);
}
