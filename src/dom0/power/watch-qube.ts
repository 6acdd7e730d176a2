import { timeLimit, type TimeLimit } from '../../base/async/within.ts';
import type { AdminClient } from '../../qubesd/client.ts';
import type { QubesEvent } from '../../qubesd/events.ts';
import { findQube } from '../../qubesd/qubes.ts';
import type { Power } from './power.ts';

/** Qubes pauses every qube for a while before the machine goes to sleep, and after it wakes. */
export const PAUSE_SECONDS = 15;

const PAUSED = 'it was paused during the run';

/** What has become of a qube that should be running, or nothing if it is or qubesd cannot tell. */
export async function powerFailureOf(admin: AdminClient, name: string): Promise<string | undefined> {
  const state = await findQube(admin, name).then(
    (qube) => qube?.state ?? 'Halted',
    () => 'Running',
  );
  if (state === 'Paused') return PAUSED;
  return ['Halted', 'Crashed', 'Dying'].includes(state) ? 'it died during the run' : undefined;
}

/** A paused qube keeps its connection open and says nothing, so only qubesd can tell. Returns the way to stop. */
export function watchQube({ listeners }: Power, qube: string, giveUp: (cause: string) => void): () => void {
  let pause: TimeLimit | undefined;
  function listener({ subject, name }: QubesEvent): void {
    if (subject !== qube || !['domain-paused', 'domain-unpaused'].includes(name)) return;
    pause?.cancel();
    if (name === 'domain-paused') pause = timeLimit(PAUSE_SECONDS, () => giveUp(PAUSED));
  }
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    pause?.cancel();
  };
}
