import path from 'node:path';
import { shellQuote } from '../../base/python/shlex.ts';
import { DEFAULT_PATH } from '../../engine/host/launch.ts';
import { type Program } from '../../protocol/from-worker/program.ts';
import { JAIL_MEMORY_BYTES } from '../../protocol/limits.ts';
import { fstabOf } from './fstab.ts';
import { ownNode } from './own-node.ts';
import { startProgram } from './start-program.ts';

/** Where the jail's root is built, in its own mount namespace. Every Linux has this folder, and no Node lies in it. */
const ROOT = '/sys';
const NOBODY = 65534;

const words = (...list: readonly string[]): string => list.map(shellQuote).join(' ');

/** Few processes, as each costs milliseconds: the shell makes the mount points, and one `mount` binds them all. */
function buildRoot(files: readonly string[]): string[] {
  const table = fstabOf(files.map((file) => [file, ROOT + file, 'none', 'bind,ro,nosuid,nodev']));
  return [
    `mount -n -t tmpfs -o size=64k,mode=755,nosuid,nodev jail ${ROOT}`,
    `mkdir -p ${words(...new Set(files.map((file) => ROOT + path.dirname(file))))}`,
    ...files.map((file) => `: > ${shellQuote(ROOT + file)}`),
    `printf %s ${shellQuote(table)} > ${ROOT}/.mounts`,
    `mount -n -a -T ${ROOT}/.mounts`,
    `mount -n -o remount,ro,bind,nosuid,nodev ${ROOT}`,
  ];
}

/**
 * Runs a script in new namespaces, on a read-only root that holds only Node and its files. The shell stays as the first
 * process, outside that root and out of Node's reach, so that everything in the jail dies with it.
 */
export async function startInJail(source: string, ...scriptArgs: readonly string[]): Promise<Program> {
  const { files, libraryFolders, icuFolder } = await ownNode();
  const isRoot = process.getuid?.() === 0;
  // An ordinary user has one ID only. In a second user namespace that maps none, it keeps no capability.
  const drop = isRoot ? [`--setgid=${NOBODY}`, `--setuid=${NOBODY}`] : ['--user'];
  const limits = ['prlimit', `--data=${JAIL_MEMORY_BYTES}`, '--core=0'];
  const heap = `--max-old-space-size=${Math.floor((JAIL_MEMORY_BYTES / 2 ** 20) * 0.75)}`;
  const node = [process.execPath, heap, '-e', source, ...scriptArgs];
  const enter = words(...limits, 'unshare', `--root=${ROOT}`, '--wd=/', ...drop, ...node);
  const script = [
    'set -e',
    'umask 022',
    ...buildRoot(files),
    ...(icuFolder ? [`export NODE_ICU_DATA=${shellQuote(icuFolder)}`] : []),
    `LD_LIBRARY_PATH=${shellQuote(libraryFolders.join(':'))} ${enter}`,
    'exit',
  ];
  const namespaces = [
    ...(isRoot ? [] : ['--map-root-user']),
    '--mount',
    // A jail that waits for its job must not keep busy a disk that dom0's states unmount.
    '--propagation=slave',
    '--net',
    '--pid',
    '--ipc',
    '--uts',
    '--cgroup',
  ];
  const unshare = ['unshare', ...namespaces, '--kill-child', 'sh', '-c', script.join('\n')];
  const args = ['--no-new-privs', '--inh-caps=-all', '--pdeathsig=KILL', ...unshare];
  return startProgram('setpriv', args, { env: { PATH: DEFAULT_PATH } });
}
