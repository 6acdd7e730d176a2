import fs from 'node:fs';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { AdminClient } from '../qubesd/client.ts';
import { runProgram } from './commands.ts';
import { emptySandbox } from './destroy.ts';
import { putFolders } from './files.ts';
import { readFleetFile, type FleetPlan } from './fleet-file.ts';
import { Layout, markSandbox, type Form } from './layout.ts';
import { provideEmptyPackages } from './machines/empty-packages.ts';
import { saveState } from './model/state.ts';
import { withSession } from './session.ts';
import { writeStockPolicy } from './stock-policy.ts';
import { writeStockTree } from './stock-tree.ts';

// Mounts what a qube needs, two overlays deep where the folder is on the root filesystem, and lets it all go again.
const PROBE = `cd "$1" && mkdir probe && cd probe && mkdir empty upper work base root &&
  mount -t tmpfs none empty && lower=/ &&
  if [ "$(stat -c %d .)" = "$(stat -c %d /)" ]; then mount -t overlay -o lowerdir=/:empty none base && lower=base; fi &&
  mount -t overlay -o "lowerdir=$lower,upperdir=upper,workdir=work" none root &&
  command -v nsenter && command -v pivot_root && command -v setpriv`;

/** Why this folder cannot hold a sandbox made of namespaces, if it cannot. */
async function whyNoNamespaces(folder: string): Promise<string | undefined> {
  if (process.getuid?.() !== 0) return 'qctl is not running as root';
  try {
    await runProgram('unshare', '-mnpuif', '--mount-proc', 'sh', '-c', PROBE, 'probe', folder);
    return undefined;
  } catch (error) {
    return `namespaces with overlays do not work here (${(error as Error).message.split('\n')[0]})`;
  } finally {
    fs.rmSync(`${folder}/probe`, { recursive: true, force: true });
  }
}

function claimFolder(folder: string): string {
  try {
    fs.mkdirSync(folder, { recursive: true });
    fs.accessSync(folder, fs.constants.W_OK);
  } catch (error) {
    throw new QctlError(`cannot make a sandbox at ${folder} (${(error as NodeJS.ErrnoException).code})`);
  }
  if (fs.readdirSync(folder).length === 0) return fs.realpathSync(folder);
  const hint = "Name a new or empty folder. 'qctl sandbox destroy DIR' removes an old sandbox.";
  throw new QctlError(`${folder} is not empty`, { hint });
}

async function fill(layout: Layout, plan: FleetPlan): Promise<void> {
  writeStockTree(layout.folder);
  if (layout.form === 'folders') writeStockPolicy(layout.folder);
  await provideEmptyPackages(layout, plan.packages);
  saveState(layout, plan.state);
  markSandbox(layout);
  await withSession(layout, 'dom0', async ({ qubesdSocket }) => {
    const admin = new AdminClient(qubesdSocket);
    await Promise.all(plan.running.map((qube) => admin.call('admin.vm.Start', qube)));
  });
}

/** Makes a sandbox, and resolves to the reason if it had to be made of plain folders. */
export async function createSandbox(folder: string, fleetFile?: string): Promise<{ form: Form; why?: string }> {
  const plan = readFleetFile(fleetFile);
  const real = claimFolder(folder);
  const why = plan.form === 'folders' ? 'the fleet file asks for that' : await whyNoNamespaces(real);
  if (why !== undefined && plan.form === 'namespaces') throw new QctlError(`the fleet needs namespaces, but ${why}`);
  const layout = new Layout(real, why === undefined ? 'namespaces' : 'folders', plan.node);
  // The stock files have the modes that Qubes gives them, whatever the user's mask.
  const mask = process.umask(0o022);
  try {
    putFolders(layout.own(), ['run']);
    await fill(layout, plan);
  } catch (error) {
    await emptySandbox(layout);
    throw error;
  } finally {
    process.umask(mask);
  }
  return { form: layout.form, why };
}
