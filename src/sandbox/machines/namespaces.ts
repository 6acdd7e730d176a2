import fs from 'node:fs';
import type { Mount } from '../../dom0/job/fstab.ts';
import { DEFAULT_PATH } from '../../engine/host/launch.ts';
import { copyTree, runProgram } from '../commands.ts';
import { crossesLink, putFolders } from '../files.ts';
import type { Layout } from '../layout.ts';
import { raise } from '../model/errors.ts';
import type { QubeRecord } from '../model/state.ts';
import { sendSignal } from '../processes.ts';
import { SandboxDom0 } from './dom0.ts';
import { entering, startFirstProcess, type FirstProcess } from './first-process.ts';
import type { BootOptions, Entrance, Machine, Machines } from './machines.ts';
import { bind, kernelMounts, overlay, tmpfs } from './mounts.ts';
import type { Storage } from './storage.ts';
import { isOnRootFilesystem } from './system-layers.ts';
import { serveUpdatesProxy } from './updates-proxy.ts';

/** Each boot that changes a root adds a layer, and the kernel takes 500. */
export const MAX_LAYERS = 490;

// Stays outside the qube's process ids while its child goes in, so a pause or a kill of the qube does not take it along.
const WAIT_OUTSIDE = 'exec 3>&2 2>/dev/null; (exec /usr/lib/qubes/qrexec-agent "$@" 2>&3 3>&-); exit';

/** Each qube is a set of namespaces, on an overlay of this machine's root. */
export class Namespaces implements Machines {
  readonly layersAreWhole = false;
  private readonly dom0: SandboxDom0;

  constructor(
    private readonly layout: Layout,
    private readonly storage: Storage,
  ) {
    this.dom0 = new SandboxDom0(layout);
  }

  async enterDom0(isAlone: boolean): Promise<Entrance> {
    return { prefix: entering(await this.dom0.start(isAlone), ['--net']), variables: {} };
  }

  /** The kernel refuses a lower layer that lies under another, so a root that holds the layers gets a mount of its own. */
  private machineRoot(): { lower: string; mounts: Mount[] } {
    if (!isOnRootFilesystem(this.layout.folder)) return { lower: '/', mounts: [] };
    const view: Mount = ['overlay', this.layout.own('layers/machine'), 'overlay', 'ro,lowerdir=/:empty'];
    return { lower: 'machine', mounts: [tmpfs(this.layout.own('layers/empty'), '755'), view] };
  }

  private mountsOf(qube: QubeRecord, root: string, layers: readonly string[]): Mount[] {
    const { layout, storage } = this;
    const machine = this.machineRoot();
    const kept = storage.pathOf(qube, 'private');
    const link = ['home', 'usrlocal'].find((name) => crossesLink(kept, name));
    if (link) raise('QubesVMError', `/rw/${link} in ${qube.name} is a link; remove ${kept}/${link}`);
    putFolders(kept, ['config', 'home', ...['bin', 'etc', 'lib', 'sbin', 'share'].map((name) => `usrlocal/${name}`)]);
    const lower = [...layers.toReversed(), 'system', 'mask', machine.lower];
    return [
      ...machine.mounts,
      // Unless it is volatile, each halt syncs the machine's whole disk, with every Node that a disposable was sent.
      overlay(layout, root, lower, storage.pathOf(qube, 'live'), 'volatile'),
      ...kernelMounts(layout, root),
      ['devpts', `${root}/dev/pts`, 'devpts', 'newinstance,ptmxmode=666'],
      tmpfs(`${root}/tmp`, '1777', 'size=1G'),
      bind(layout.own('run/qubes', qube.name), `${root}/run/qubes`, 'ro'),
      bind(kept, `${root}/rw`),
      bind(`${kept}/home`, `${root}/home`),
      bind(`${kept}/usrlocal`, `${root}/usr/local`),
    ];
  }

  async boot(qube: QubeRecord, { layers, networked, updatesProxy }: BootOptions): Promise<Machine> {
    if (layers.length > MAX_LAYERS) {
      raise('QubesVMError', `the root of ${qube.name} was changed in over ${MAX_LAYERS} boots; make a new sandbox`);
    }
    const { storage } = this;
    if (qube.klass !== 'DispVM') {
      await copyTree(storage.pathOf(qube, 'private'), storage.snapshotOf(qube));
    }
    const root = storage.pathOf(qube, 'live', 'root');
    putFolders(root, ['.']);
    const mounts = this.mountsOf(qube, root, layers);
    const first = await startFirstProcess(this.layout, { name: qube.name, root, mounts, networked });
    try {
      if (updatesProxy) await serveUpdatesProxy(this.layout, first);
    } catch (error) {
      sendSignal([first.pid], 'SIGKILL');
      await first.ended;
      throw error;
    }
    return this.machineOf(first, networked);
  }

  /** Each call picks its network, so a change of netvm counts at once. Without a flag, a call keeps the caller's. */
  private machineOf(first: FirstProcess, bootedNetworked: boolean): Machine {
    const uplink = `--net=/proc/${process.pid}/ns/net`;
    return {
      ended: first.ended,
      alive: `/proc/${first.pid}/ns/mnt`,
      agent: (networked) => [
        ...['env', '-i', `PATH=${DEFAULT_PATH}`, 'nsenter', `--target=${first.pid}`, '--no-fork'],
        ...['--mount', '--uts', '--ipc', '--pid', ...(networked ? [uplink] : bootedNetworked ? [] : ['--net'])],
        ...['sh', '-c', WAIT_OUTSIDE, 'qrexec'],
      ],
      entrance: (networked) => ({
        prefix: [
          ...(bootedNetworked && !networked ? ['unshare', '--net'] : []),
          ...entering(first, networked || bootedNetworked ? [] : ['--net']),
        ],
        variables: { PATH: DEFAULT_PATH, HOME: '/root', USER: 'root', LOGNAME: 'root' },
      }),
      async signal(signal) {
        if (signal === 'SIGKILL') return sendSignal([first.pid], signal);
        // Within the qube's own process ids, -1 is all of the qube and nothing else.
        const everyone = `kill -s ${signal.slice(3)} -- -1 || true`;
        await runProgram('nsenter', `--pid=/proc/${first.outerPid}/ns/pid`, 'sh', '-c', everyone);
      },
    };
  }

  settle(qube: QubeRecord): Promise<string | undefined> {
    const changes = this.storage.pathOf(qube, 'live', 'upper');
    return Promise.resolve(fs.existsSync(changes) && fs.readdirSync(changes).length > 0 ? changes : undefined);
  }
}
