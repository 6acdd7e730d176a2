import { isQubesdError } from '../../qubesd/client.ts';
import { getProperty } from '../../qubesd/properties.ts';
import { findQube } from '../../qubesd/qubes.ts';
import { qubeLock } from '../run/lock.ts';
import type { Run } from '../run/run.ts';
import { holdNote, RevisionHold } from './revision-hold.ts';

/** The hold that a killed run left on a qube, whose lock the caller has. Its `revisions_to_keep` is put back. */
async function takeOver(run: Run, qube: string): Promise<RevisionHold | undefined> {
  const note = run.history.attempt((store) => store.load('holds', qube, holdNote));
  if (!note) return undefined;
  const uuid = await getProperty(run.admin, qube, 'uuid').catch((error: unknown) => {
    if (!isQubesdError(error, 'QubesVMNotFoundError')) throw error;
  });
  if (uuid?.value !== note.uuid) return void run.history.attempt((store) => store.remove('holds', qube));
  const hold = new RevisionHold(run, qube, note);
  await hold.restore();
  return hold;
}

/** Does what the killed run would have done after the halt, if the one new revision is sure to be from its boot. */
async function account(run: Run, hold: RevisionHold, isWitnessed: boolean): Promise<void> {
  const { qube, uuid, note, root } = hold;
  const { fresh, all } = await hold.gained(root);
  const [revision, ...more] = fresh;
  if (note.mayChange) run.history.attempt((store) => store.remove('files', qube));
  // Where the older ones are gone, so may be the revisions of other boots.
  if (!revision || more.length > 0 || !(isWitnessed || all.length > 1 || root.found > 1)) return;
  if (!note.mayChange) return hold.markIdle();
  run.history.attempt(
    (store) => note.run && store.read(note.run) && store.append(note.run, { type: 'root', qube, uuid, revision }),
  );
}

/** Halts a qube that a killed run left running, at no cost to a template's revisions. The caller has its lock. */
export async function haltKeepingRevisions(run: Run, qube: string, halt: () => Promise<unknown>): Promise<void> {
  const killed = await takeOver(run, qube);
  if (!killed) return void (await halt());
  const hold = await RevisionHold.read(run, qube, killed.note);
  try {
    await hold.keepAll(false);
    await hold.halting();
    await halt();
    await account(run, hold, true);
  } catch (error) {
    await hold.restore();
    throw error;
  }
  await hold.release();
}

/** Ends the holds of killed runs. One on a template that is left running is looked at again by the next run. */
export async function releaseKilledHolds(run: Run): Promise<void> {
  for (const file of run.history.attempt((store) => store.list('holds')) ?? []) {
    const qube = /^(.*)\.json$/.exec(file)?.[1];
    if (!qube) continue;
    const lock = qubeLock(run.options.site, qube);
    try {
      const hold = (await lock.tryTake()) && (await takeOver(run, qube));
      if (!hold || (await findQube(run.admin, qube))?.state !== 'Halted') continue;
      await account(run, hold, false);
      await hold.release();
    } finally {
      lock.release();
    }
  }
}
