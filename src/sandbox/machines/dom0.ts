import fs from 'node:fs';
import type { Mount } from '../../dom0/job/fstab.ts';
import { isWithin } from '../../engine/host/path.ts';
import { putFile, putFolders, putLink } from '../files.ts';
import { SANDBOX_IN_DOM0, type Layout } from '../layout.ts';
import { sendSignal } from '../processes.ts';
import { startFirstProcess, type FirstProcess } from './first-process.ts';
import { bind, kernelMounts, machineMounts, overlay } from './mounts.ts';
import { writePciBus } from './pci-bus.ts';

const SHARED_WITH_FOLDER = ['/etc/salt', '/srv', '/var/log/qubes'];

/** dom0 in namespaces: an overlay over each of the machine's filesystems, so it sees them all and changes none. */
export class SandboxDom0 {
  private booted?: { readonly first: Promise<FirstProcess>; readonly points: string };

  constructor(private readonly layout: Layout) {}

  private overlayOf(point: string, root: string): Mount {
    const name = point === '/' ? 'root' : `at-${Buffer.from(point).toString('base64url').slice(-200)}`;
    const folder = this.layout.own('qubes/dom0', name);
    putLink(`${folder}/lower`, point);
    const mount = overlay(this.layout, `${root}${point}`, [`../qubes/dom0/${name}/lower`], folder);
    const { mode, uid, gid } = fs.statSync(point);
    fs.chownSync(`${folder}/upper`, uid, gid);
    fs.chmodSync(`${folder}/upper`, mode);
    return mount;
  }

  /** Some filesystems cannot lie under an overlay. With `plainly`, the other ones are shown read-only instead. */
  private boot(points: readonly string[], plainly: boolean): Promise<FirstProcess> {
    const { layout } = this;
    const root = layout.own('qubes/dom0/mounted');
    putFolders(root, ['.']);
    putFolders(layout.folder, SHARED_WITH_FOLDER);
    putFile(layout.own('run/overlays'), ['/', ...(plainly ? [] : points), ''].join('\n'));
    const isCovered = SHARED_WITH_FOLDER.some((folder) => isWithin(layout.folder, folder));
    const mounts: Mount[] = [
      this.overlayOf('/', root),
      ...points.map((point) => (plainly ? bind(point, root + point, 'ro') : this.overlayOf(point, root))),
      ...kernelMounts(layout, root),
      bind(writePciBus(layout), `${root}/sys/bus`, 'ro'),
      bind('/dev/pts', `${root}/dev/pts`),
      // A user namespace may mount its own /proc only where a whole one is in sight.
      ['proc', `${root}/run/whole-proc`, 'proc', 'X-mount.mkdir'],
      ...SHARED_WITH_FOLDER.map((folder) => bind(layout.folder + folder, root + folder)),
      ...(isCovered ? [] : [bind(layout.folder, root + layout.folder)]),
      bind(layout.own(), root + SANDBOX_IN_DOM0),
    ];
    return startFirstProcess(layout, { name: 'dom0', root, mounts, networked: false });
  }

  /** Boots it, or boots it again if the machine's mounts have changed and nobody is in it. */
  start(isAlone: boolean): Promise<FirstProcess> {
    const points = machineMounts(this.layout);
    const old = this.booted;
    if (old && (!isAlone || old.points === points.join())) return old.first;
    const first = (async () => {
      const previous = await old?.first;
      if (previous) sendSignal([previous.pid], 'SIGKILL');
      await previous?.ended;
      return this.boot(points, false).catch(() => this.boot(points, true));
    })();
    this.booted = { first, points: points.join() };
    const forget = (): void => {
      if (this.booted?.first === first) this.booted = undefined;
    };
    first.then(({ ended }) => ended).then(forget, forget);
    return first;
  }
}
