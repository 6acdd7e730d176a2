import type { AdminClient } from '../qubesd/client.ts';
import { findQube } from '../qubesd/qubes.ts';

export const WATCH_SECONDS = 2;
/** Qubes pauses every qube for a moment when the machine goes to sleep. */
export const SIGHTINGS_TO_GIVE_UP = 3;

/** What has become of a qube that should be running, or nothing if it is or qubesd cannot tell. */
export async function mishapOf(admin: AdminClient, name: string): Promise<string | undefined> {
  const state = await findQube(admin, name).then(
    (qube) => qube?.state ?? 'Halted',
    () => 'Running',
  );
  if (state === 'Paused') return 'it was paused during the run';
  return ['Halted', 'Crashed', 'Dying'].includes(state) ? 'it died during the run' : undefined;
}

/** A paused qube keeps its connection open and says nothing, so only qubesd can tell. Returns the way to stop. */
export function watchQube(admin: AdminClient, name: string, giveUp: (cause: string) => void): () => void {
  let sightings = 0;
  async function look(): Promise<void> {
    const mishap = await mishapOf(admin, name);
    sightings = mishap ? sightings + 1 : 0;
    if (mishap && sightings >= SIGHTINGS_TO_GIVE_UP) giveUp(mishap);
  }
  const timer = setInterval(() => void look(), WATCH_SECONDS * 1000);
  return () => clearInterval(timer);
}
