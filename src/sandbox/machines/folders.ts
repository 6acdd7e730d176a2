import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { copyTree, fullPath, removeTree } from '../commands.ts';
import { asPathEntry, crossesLink, putFile, putFolders, putLink } from '../files.ts';
import type { Layout } from '../layout.ts';
import type { QubeRecord } from '../model/state.ts';
import { processesFrom, processesWith, sendSignal } from '../processes.ts';
import { writeAgent } from './agent-files.ts';
import type { BootOptions, Entrance, Machine, Machines } from './machines.ts';
import type { Storage } from './storage.ts';

const STOCK_FOLDERS = ['etc/skel', 'opt', 'root', 'tmp', 'usr/bin', 'usr/share', 'var/lib', 'var/log', 'var/tmp'];
const PRIVATE_PLACES = [
  ['home', 'home'],
  ['usrlocal', 'usr/local'],
] as const;

/** A folder cannot hide the machine's Node, so this comes before it in the PATH. */
const NO_NODE = '#!/bin/sh\necho "node: command not found" >&2\nexit 127\n';

/** They are known by the folder in their environment or, where they have cleared that, by a program that lies in it. */
const processesOf = (root: string): number[] => [...processesWith(`QCTL_FOLDER_ROOT=${root}`), ...processesFrom(root)];

/** Each qube is a folder, and its processes are this user's own. */
export class Folders implements Machines {
  readonly layersAreWhole = true;
  private readonly searchPath: string;

  constructor(
    private readonly layout: Layout,
    private readonly storage: Storage,
  ) {
    writeAgent(layout.own('agent'));
    const node = layout.own('agent/usr/bin/node');
    if (layout.qubesHaveNode) putLink(node, process.execPath);
    else putFile(node, NO_NODE, 0o755);
    this.searchPath = `${asPathEntry(layout.own('agent/usr/bin'))}:${fullPath()}`;
    putFolders(layout.folder, [...STOCK_FOLDERS, 'etc/qubes/policy.d', 'home/user', 'usr/local/bin']);
  }

  enterDom0(): Promise<Entrance> {
    return Promise.resolve({ prefix: [], variables: {}, root: this.layout.folder });
  }

  private async assemble(qube: QubeRecord, layer: string | undefined): Promise<string> {
    const draft = this.storage.pathOf(qube, 'live', 'draft');
    if (layer) await copyTree(this.layout.own('layers', layer), draft);
    await copyTree(this.storage.pathOf(qube, 'private'), `${draft}/rw`);
    putFolders(draft, [...STOCK_FOLDERS, 'rw/config', 'rw/home', 'rw/usrlocal/bin']);
    for (const [kept, seen] of PRIVATE_PLACES) fs.renameSync(`${draft}/rw/${kept}`, `${draft}/${seen}`);
    const hasHome = crossesLink(draft, 'home/user') || fs.existsSync(`${draft}/home/user`);
    if (!hasHome) await copyTree(`${draft}/etc/skel`, `${draft}/home/user`);
    const root = this.storage.pathOf(qube, 'live', 'root');
    fs.renameSync(draft, root);
    return root;
  }

  async boot(qube: QubeRecord, { layers }: BootOptions): Promise<Machine> {
    const root = await this.assemble(qube, layers.at(-1));
    const variables = {
      QCTL_FOLDER_ROOT: root,
      QCTL_SERVICES: this.layout.own('agent/etc/qubes-rpc'),
      QCTL_QUBE_INFO: this.layout.own('run/qubes', qube.name),
      HOME: `${root}/home/user`,
      PATH: this.searchPath,
    };
    const words = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
    let end = (): void => undefined;
    return {
      ended: new Promise((resolve) => (end = resolve)),
      alive: root,
      agent: () => ['env', '-i', ...words, 'sh', this.layout.own('agent/usr/lib/qubes/qrexec-agent')],
      entrance: () => ({ prefix: [], variables, root }),
      signal: (signal) => {
        sendSignal(processesOf(root), signal);
        if (signal === 'SIGKILL') end();
        return Promise.resolve();
      },
    };
  }

  async settle(qube: QubeRecord): Promise<string | undefined> {
    const root = this.storage.pathOf(qube, 'live', 'root');
    if (!fs.existsSync(root)) return undefined;
    for (let left; (left = processesOf(root)).length > 0; await sleep(5)) {
      sendSignal(left, 'SIGKILL');
    }
    for (const name of ['rw', 'usr']) if (crossesLink(root, name)) fs.unlinkSync(`${root}/${name}`);
    putFolders(root, ['rw', ...PRIVATE_PLACES.map(([, seen]) => seen)]);
    for (const [kept, seen] of PRIVATE_PLACES) {
      await removeTree(`${root}/rw/${kept}`);
      fs.renameSync(`${root}/${seen}`, `${root}/rw/${kept}`);
    }
    await removeTree(this.storage.snapshotOf(qube));
    if (fs.existsSync(this.storage.pathOf(qube, 'private')))
      fs.renameSync(this.storage.pathOf(qube, 'private'), this.storage.snapshotOf(qube));
    fs.renameSync(`${root}/rw`, this.storage.pathOf(qube, 'private'));
    await removeTree(`${root}/tmp`);
    return root;
  }
}
