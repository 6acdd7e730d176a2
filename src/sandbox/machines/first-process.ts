import { spawn } from 'node:child_process';
import { fstabOf, type Mount } from '../../dom0/job/fstab.ts';
import { DEFAULT_PATH } from '../../engine/host/launch.ts';
import { putFile } from '../files.ts';
import type { Layout } from '../layout.ts';
import { raise } from '../model/errors.ts';
import boot from '../scripts/boot.sh' with { type: 'text' };

export const BOOT_SECONDS = 60;

/** The process that holds a machine's namespaces. */
export interface FirstProcess {
  /** Its id on this machine. */
  readonly outerPid: number;
  /** Its id in dom0, and for the daemon. */
  readonly pid: number;
  readonly ended: Promise<void>;
}

export interface Boot {
  readonly name: string;
  readonly root: string;
  readonly mounts: readonly Mount[];
  /** It shares this machine's network. */
  readonly networked: boolean;
}

export function startFirstProcess(layout: Layout, { name, root, mounts, networked }: Boot): Promise<FirstProcess> {
  const fstab = `${root}.fstab`;
  putFile(fstab, fstabOf(mounts));
  // dom0 has the daemon's process ids, so that it can enter the qubes, whose ids lie within them.
  const namespaces = ['--mount', '--uts', '--ipc', ...(networked ? [] : ['--net'])];
  if (name !== 'dom0') namespaces.push('--pid', '--fork', '--kill-child');
  const script = ['sh', '-c', boot, 'init', name, fstab, root, networked ? 'shared' : 'own'];
  const child = spawn('unshare', [...namespaces, ...script], {
    cwd: layout.own('layers'),
    // The newer mount call takes only a short list of layers.
    env: { PATH: DEFAULT_PATH, LIBMOUNT_FORCE_MOUNT2: 'always' },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let errorOutput = '';
  child.stderr.on('data', (chunk: Buffer) => (errorOutput += chunk.toString()));
  child.on('error', (error) => (errorOutput += error.message));
  const timer = setTimeout(() => child.kill('SIGKILL'), BOOT_SECONDS * 1000);
  const ended = new Promise<void>((resolve) => child.on('close', () => resolve()));
  const booted = new Promise<FirstProcess>((resolve) => {
    child.stdout.once('data', (line: Buffer) => {
      const [outerPid = 0, pid = 0] = line.toString().trim().split(/\s+/).map(Number);
      resolve({ outerPid, pid, ended });
    });
  });
  const failed = ended.then(() =>
    raise('QubesVMError', `${name} did not boot: ${errorOutput.trim().replace(/\s+/g, ' ')}`),
  );
  return Promise.race([booted, failed]).finally(() => clearTimeout(timer));
}

/** The words that take a process of this machine into another's namespaces. It dies with the one who started it. */
export function entering({ outerPid }: FirstProcess, network: string[]): string[] {
  const nsenter = ['nsenter', `--target=${outerPid}`, '--mount', '--uts', '--ipc', '--pid', ...network];
  return ['setpriv', '--pdeathsig', 'KILL', ...nsenter, '/usr/lib/qubes/enter'];
}
