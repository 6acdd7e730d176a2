import type { AdminClient } from './client.ts';
import { linesOf, pairsOf } from './qubes.ts';

export async function volumeFields(admin: AdminClient, qube: string, volume: string): Promise<Map<string, string>> {
  return pairsOf(linesOf(await admin.call('admin.vm.volume.Info', qube, volume)));
}

/** The bytes of each volume that is the qube's own, and not a snapshot of its template's. */
export async function volumeSizes(admin: AdminClient, qube: string): Promise<Map<string, number>> {
  const sizes = new Map<string, number>();
  for (const volume of linesOf(await admin.call('admin.vm.volume.List', qube))) {
    const fields = await volumeFields(admin, qube, volume);
    if (fields.get('rw') === 'True' && fields.get('snap_on_start') !== 'True')
      sizes.set(volume, Number(fields.get('size')));
  }
  return sizes;
}
