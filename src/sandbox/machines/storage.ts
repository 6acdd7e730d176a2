import fs from 'node:fs';
import { copyTree, removeTree } from '../commands.ts';
import type { Layout } from '../layout.ts';
import type { Fleet } from '../model/fleet.ts';
import type { KeptVolume, QubeRecord, StoredRevision, VolumeRevisions } from '../model/state.ts';

export const revisionsOf = (qube: QubeRecord, volume: KeptVolume): VolumeRevisions =>
  ((qube.revisions ??= {})[volume] ??= { toKeep: 1, list: [], lastTime: 0 });

/**
 * The qubes' disks. A root volume is a list of layers, which never change once written, so a running qube keeps the
 * ones it booted from and a clone may share them. A private volume is a folder. Revisions behave as on LVM, the
 * installer's default pool.
 */
export class Storage {
  constructor(
    private readonly layout: Layout,
    private readonly fleet: Fleet,
  ) {
    for (const name of ['layers', 'qubes']) fs.mkdirSync(layout.own(name), { recursive: true, mode: 0o700 });
  }

  /** `private` lasts, `live` goes when the qube halts. */
  pathOf(qube: QubeRecord, volume: 'private' | 'live' | 'revisions', ...names: string[]): string {
    return this.layout.own('qubes', qube.name, volume, ...names);
  }

  /** The private volume as it was at the start. Disposables and clones are made from it, and it becomes a revision. */
  snapshotOf(qube: QubeRecord): string {
    return this.pathOf(qube, 'live', 'private-at-start');
  }

  async copyPrivate(from: QubeRecord, to: QubeRecord): Promise<void> {
    await removeTree(this.pathOf(to, 'private'));
    const source = fs.existsSync(this.snapshotOf(from)) ? this.snapshotOf(from) : this.pathOf(from, 'private');
    await copyTree(source, this.pathOf(to, 'private'));
  }

  /** Keeps what a volume holds before that is replaced, and prunes. For a private one, `folder` has it, and is moved. */
  async addRevision(qube: QubeRecord, volume: KeptVolume, folder?: string): Promise<void> {
    const revisions = revisionsOf(qube, volume);
    revisions.lastTime = Math.max(revisions.lastTime + 1, Math.floor(Date.now() / 1000));
    const id = `${revisions.lastTime}-back`;
    if (folder && fs.existsSync(folder)) {
      fs.mkdirSync(this.pathOf(qube, 'revisions'), { recursive: true });
      fs.renameSync(folder, this.pathOf(qube, 'revisions', id));
    }
    revisions.list.push({ id, size: qube.sizes.get(volume), layers: volume === 'root' ? qube.layers : undefined });
    const pruned = revisions.list.splice(0, revisions.list.length - revisions.toKeep);
    if (volume === 'private') for (const old of pruned) await removeTree(this.pathOf(qube, 'revisions', old.id));
  }

  /** What the volume held is gone for good, and the revision stays. */
  async revert(qube: QubeRecord, volume: KeptVolume, { id, size, layers }: StoredRevision): Promise<void> {
    if (size === undefined) qube.sizes.delete(volume);
    else qube.sizes.set(volume, size);
    if (volume === 'root') {
      qube.layers = layers && [...layers];
      return;
    }
    await removeTree(this.pathOf(qube, 'private'));
    await copyTree(this.pathOf(qube, 'revisions', id), this.pathOf(qube, 'private'));
  }

  /** Moves the folder among the layers, and gives its name there. */
  addLayer(folder: string): string {
    const name = String(++this.fleet.state.lastLayer);
    fs.rmSync(this.layout.own('layers', name), { recursive: true, force: true });
    fs.renameSync(folder, this.layout.own('layers', name));
    return name;
  }

  async removeUnusedLayers(): Promise<void> {
    const holders = this.fleet.all.flatMap((qube) => [qube, qube.boot, ...(qube.revisions?.root?.list ?? [])]);
    const used = new Set(holders.flatMap((holder) => holder?.layers ?? []));
    const unused = fs.readdirSync(this.layout.own('layers')).filter((name) => /^\d+$/.test(name) && !used.has(name));
    await Promise.all(unused.map((name) => removeTree(this.layout.own('layers', name))));
  }

  async remove(qube: QubeRecord): Promise<void> {
    await removeTree(this.layout.own('qubes', qube.name));
  }
}
