import { schema } from '../../base/untrusted.ts';
import type { HistoryStore } from './store.ts';

// Every boot makes a revision. One that comes from a boot which changed nothing, or whose changes were put back, is
// idle: losing it costs the user nothing, and it does not stand between a run and its undo.

const texts = schema.list(schema.string(Infinity), Infinity);
const stored = schema.object({ uuid: schema.string(Infinity), volumes: schema.record(texts, Infinity) });

/** A qube that is made again under its name is another. */
export interface QubeIdentity {
  readonly qube: string;
  readonly uuid: string;
}

function idleOf(store: HistoryStore, { qube, uuid }: QubeIdentity): Record<string, string[]> {
  const found = store.load('idle', qube, stored);
  return found?.uuid === uuid ? found.volumes : {};
}

export function withoutIdle(store: HistoryStore, of: QubeIdentity, volume: string, ids: readonly string[]): string[] {
  const idle = idleOf(store, of)[volume] ?? [];
  return ids.filter((id) => !idle.includes(id));
}

/** `existing` are all that the volume has now. The others are forgotten. */
export function markIdle(
  store: HistoryStore,
  of: QubeIdentity,
  volume: string,
  ids: readonly string[],
  existing: readonly string[],
): void {
  const volumes = idleOf(store, of);
  volumes[volume] = existing.filter((id) => ids.includes(id) || volumes[volume]?.includes(id));
  store.save('idle', of.qube, { uuid: of.uuid, volumes });
}
