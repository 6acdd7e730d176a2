import fs from 'node:fs';
import path from 'node:path';
import { ownNode } from '../../dom0/job/own-node.ts';
import { LEGACY_FOLDER, POLICY_FOLDER } from '../../dom0/policy/load.ts';
import { DEFAULT_PATH } from '../../engine/host/launch.ts';
import { isWithin } from '../../engine/host/path.ts';
import { copyTree, runProgram } from '../commands.ts';
import { putFile, putFolders, putLink, readIfThere } from '../files.ts';
import { SANDBOX_IN_DOM0, type Layout } from '../layout.ts';
import { writeStockPolicy } from '../stock-policy.ts';
import { TOOLS } from '../tools/index.ts';
import { writeAccounts } from './accounts.ts';
import { provideSudo, writeAgent, writeEntrance } from './agent-files.ts';

export const DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'tty'];

/** The machine's own history. No run in a sandbox is to take it for its own. */
const QCTL_STORE = '/var/lib/qctl';

/** What a qube does not get from the machine. */
const HIDDEN = ['/srv', '/etc/salt', '/var/log/qubes', QCTL_STORE, '/home', '/usr/local', '/tmp', '/run'];

/** What Qubes' packages provide, and trees therefore write into without making it. */
const STOCK_IN_DOM0 = ['usr/share/xsessions'];
const STOCK_IN_TEMPLATES = ['etc/qubes/post-install.d', 'etc/qubes/rpc-config', 'usr/lib/qubes-bind-dirs.d'];

const NODE_COPY = '/usr/lib/qctl-node';

export const isOnRootFilesystem = (file: string): boolean => fs.statSync(file).dev === fs.statSync('/').dev;

/** An overlay shows the owner and mode of the topmost folder, so those of a layer must be the machine's. */
function matchMachine(layer: string, folder = '/'): void {
  const real = fs.lstatSync(folder, { throwIfNoEntry: false });
  if (!real?.isDirectory()) return;
  const copy = path.join(layer, folder);
  fs.chownSync(copy, real.uid, real.gid);
  fs.chmodSync(copy, real.mode);
  for (const entry of fs.readdirSync(copy, { withFileTypes: true })) {
    if (entry.isDirectory()) matchMachine(layer, path.join(folder, entry.name));
  }
}

/** Puts the Node that runs qctl at /usr/bin/node. Where it cannot be seen, it is copied with the libraries beside it. */
async function provideNode(layer: string, canBeSeen: (file: string) => boolean): Promise<void> {
  if (process.execPath === '/usr/bin/node') return;
  if (canBeSeen(process.execPath)) return putLink(`${layer}/usr/bin/node`, process.execPath);
  for (const file of (await ownNode()).files.filter((one) => !canBeSeen(one))) {
    fs.mkdirSync(layer + NODE_COPY + path.dirname(file), { recursive: true });
    fs.copyFileSync(file, layer + NODE_COPY + file, fs.constants.COPYFILE_FICLONE);
  }
  putLink(`${layer}/usr/bin/node`, NODE_COPY + process.execPath);
}

/** Where a qube would find this machine's Node by name. */
function nodeCommands(): string[] {
  const folders = DEFAULT_PATH.split(':').filter((folder) => fs.existsSync(folder));
  const files = folders.flatMap((folder) => ['node', 'nodejs'].map((name) => `${fs.realpathSync(folder)}/${name}`));
  return files.filter((file) => fs.existsSync(file));
}

/** A character device 0:0 in a layer hides whatever lies below it at that path. */
async function writeMask(layer: string, hidden: readonly string[]): Promise<void> {
  const outermost = hidden.filter((one) => !hidden.some((other) => other !== one && isWithin(one, other)));
  putFolders(
    layer,
    outermost.map((one) => path.dirname(one)),
  );
  await Promise.all(outermost.map((one) => runProgram('mknod', path.join(layer, one), 'c', '0', '0')));
  matchMachine(layer);
}

async function writeTemplateSystem(layer: string, hidden: readonly string[], withNode: boolean): Promise<void> {
  putFolders(layer, ['srv', 'home', 'usr/local', 'usr/bin', 'tmp', 'run', 'rw', 'var/log/qubes']);
  putFolders(layer, STOCK_IN_TEMPLATES);
  writeAccounts(layer, false);
  writeAgent(layer);
  writeEntrance(layer);
  provideSudo(layer);
  const canBeSeen = (file: string): boolean => isOnRootFilesystem(file) && !hidden.some((one) => isWithin(file, one));
  if (withNode) await provideNode(layer, canBeSeen);
  putFile(`${layer}/etc/resolv.conf`, readIfThere('/etc/resolv.conf'));
  putFile(`${layer}/etc/sudoers.d/qubes`, '%qubes ALL=(ALL) NOPASSWD: ALL\n', 0o440);
  // The second name sorts after any proxy setting of the machine's own.
  for (const name of fs.existsSync('/etc/apt') ? ['01qubes-proxy', 'zz-qubes-proxy'] : []) {
    putLink(`${layer}/etc/apt/apt.conf.d/${name}`, '/run/qubes/apt.conf');
  }
  matchMachine(layer);
}

async function writeDom0System(layout: Layout): Promise<void> {
  const layer = layout.own('qubes/dom0/root/upper');
  putFolders(layer, ['etc/salt', 'srv', 'var/log/qubes', 'usr/bin', 'home']);
  putFolders(layer, STOCK_IN_DOM0);
  writeStockPolicy(layer);
  // On Qubes, the machine's own rules would decide the sandbox's calls.
  const ownRules = [POLICY_FOLDER, LEGACY_FOLDER].flatMap((folder) =>
    fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => `${folder}/${name}`) : [],
  );
  await writeMask(
    layer,
    [...ownRules, QCTL_STORE].filter((file) => !fs.existsSync(layer + file)),
  );
  const { uid, gid, qubes } = writeAccounts(layer, true);
  writeEntrance(layer);
  provideSudo(layer);
  await provideNode(layer, () => true);
  for (const name of [...Object.keys(TOOLS), 'qrexec-client'])
    putLink(`${layer}/usr/bin/${name}`, `${SANDBOX_IN_DOM0}/bin/${name}`);
  putLink(`${layer}/usr/lib/qubes/qrexec-client`, '/usr/bin/qrexec-client');
  if (!fs.existsSync('/home/user')) {
    await copyTree('/etc/skel', `${layer}/home/user`);
    putFolders(layer, ['home/user/Desktop']);
    await runProgram('chown', '-R', `${uid}:${gid}`, `${layer}/home/user`);
  }
  matchMachine(layer);
  // The sockets take their group from their folder.
  fs.chownSync(layout.own('run'), 0, qubes);
  fs.chmodSync(layout.own('run'), 0o2755);
}

/** The places that a machine's /dev is mounted on. It gets none of this machine's disks. */
function writeDevFolder(folder: string): void {
  putFolders(folder, ['pts', 'shm']);
  for (const name of DEVICES) putFile(`${folder}/${name}`, '');
  const links = { fd: '/proc/self/fd', stdin: 'fd/0', stdout: 'fd/1', stderr: 'fd/2', ptmx: 'pts/ptmx' };
  for (const [name, target] of Object.entries(links)) putLink(`${folder}/${name}`, target);
}

/** Writes, once, what turns this machine's root into a dom0 and into a template. */
export async function writeSystemLayers(layout: Layout): Promise<void> {
  if (fs.existsSync(layout.own('dev'))) return;
  const hidden = [...new Set([...HIDDEN, layout.folder, ...(layout.qubesHaveNode ? [] : nodeCommands())])];
  await writeTemplateSystem(layout.own('layers/system'), hidden, layout.qubesHaveNode);
  await Promise.all([writeMask(layout.own('layers/mask'), hidden), writeDom0System(layout)]);
  putFolders(layout.own('layers'), ['machine', 'empty']);
  writeDevFolder(layout.own('dev'));
}
