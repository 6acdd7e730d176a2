import fs from 'node:fs';
import { copyTree, removeTree } from '../commands.ts';
import type { Layout } from '../layout.ts';
import type { Fleet } from '../model/fleet.ts';
import type { QubeRecord } from '../model/state.ts';

/**
 * The qubes' disks. A root volume is a list of layers, which never change once written, so a running qube keeps the
 * ones it booted from and a clone may share them. A private volume is a folder.
 */
export class Storage {
  constructor(
    private readonly layout: Layout,
    private readonly fleet: Fleet,
  ) {
    for (const name of ['layers', 'qubes']) fs.mkdirSync(layout.own(name), { recursive: true, mode: 0o700 });
  }

  /** `private` lasts, `live` goes when the qube halts. */
  pathOf(qube: QubeRecord, volume: 'private' | 'live', ...names: string[]): string {
    return this.layout.own('qubes', qube.name, volume, ...names);
  }

  /** While a disposable template runs, its disposables start from this copy of its private volume. */
  snapshotOf(qube: QubeRecord): string {
    return this.pathOf(qube, 'live', 'private-at-start');
  }

  async copyPrivate(from: QubeRecord, to: QubeRecord): Promise<void> {
    await removeTree(this.pathOf(to, 'private'));
    const source = fs.existsSync(this.snapshotOf(from)) ? this.snapshotOf(from) : this.pathOf(from, 'private');
    await copyTree(source, this.pathOf(to, 'private'));
  }

  /** Moves the folder among the layers, and gives its name there. */
  addLayer(folder: string): string {
    const name = String(++this.fleet.state.lastLayer);
    fs.rmSync(this.layout.own('layers', name), { recursive: true, force: true });
    fs.renameSync(folder, this.layout.own('layers', name));
    return name;
  }

  async removeUnusedLayers(): Promise<void> {
    const used = new Set(this.fleet.all.flatMap(({ layers = [], boot }) => [...layers, ...(boot?.layers ?? [])]));
    const unused = fs.readdirSync(this.layout.own('layers')).filter((name) => /^\d+$/.test(name) && !used.has(name));
    await Promise.all(unused.map((name) => removeTree(this.layout.own('layers', name))));
  }

  async remove(qube: QubeRecord): Promise<void> {
    await removeTree(this.layout.own('qubes', qube.name));
  }
}
