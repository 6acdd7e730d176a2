import type { AdminClient } from './client.ts';
import { linesOf } from './qubes.ts';
import { volumeFields } from './volume-sizes.ts';

/** Oldest first. Each holds what the volume was before one of its boots, or before it was replaced. */
export async function listRevisions(admin: AdminClient, qube: string, volume: string): Promise<string[]> {
  return linesOf(await admin.call('admin.vm.volume.ListSnapshots', qube, volume));
}

/** 0 keeps none, and -1 turns snapshots off. */
export async function revisionsToKeep(admin: AdminClient, qube: string, volume: string): Promise<number> {
  return Number((await volumeFields(admin, qube, volume)).get('revisions_to_keep'));
}
