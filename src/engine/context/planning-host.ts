import { posix } from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Host } from '../host/host.ts';
import type { Context } from './context.ts';

/** One for a run, not for a state: what a run remembers, such as its package manager, keeps the first host it got. */
interface WriteLock {
  /** How many plans are being made. A plan may start a run of its own. */
  plans: number;
  /** The state at hand is only tried, so what its plan left running must not write either. */
  dryRun: boolean;
  readonly temporaryFolders: string[];
}

/** What a command does cannot be told, and plans need commands to look. */
type Harmless =
  | 'facts'
  | 'stat'
  | 'list'
  | 'realpath'
  | 'read'
  | 'hash'
  | 'which'
  | 'user'
  | 'group'
  | 'run'
  | 'startPython'
  | 'setEnvironment'
  | 'endState'
  | 'close';

const lockOfRun = (): WriteLock => ({ plans: 0, dryRun: false, temporaryFolders: [] });
const originals = new WeakMap<Host, Host>();

export const PLAN_HINT = 'Do it in the function given to change(), which a dry run leaves out.';

export const isPlanning = ({ host, memo }: Context): boolean => originals.has(host) && memo.of(lockOfRun).plans > 0;

/** For the functions that a file's template calls. It is rendered while its state plans, but may write, as in Salt. */
export const hostForTemplate = ({ host, test }: Context): Host => (test ? host : (originals.get(host) ?? host));

/** The host as a state gets it. While a plan is made, and in a dry run, it writes only in its own temporary folders. */
export function planningHost(host: Host, { memo }: Context): Host {
  const lock = memo.of(lockOfRun);
  const isWithin = (path: string, folder: string): boolean => `${posix.normalize(path)}/`.startsWith(`${folder}/`);

  async function isTemporary(path: string): Promise<boolean> {
    if (lock.temporaryFolders.some((folder) => isWithin(path, folder))) return true;
    const real = await Promise.all(lock.temporaryFolders.map((folder) => host.realpath(folder)));
    return real.some((folder) => isWithin(path, folder));
  }

  async function changing(paths: readonly string[], write: () => Promise<void>): Promise<void> {
    for (const path of lock.plans > 0 || lock.dryRun ? paths : []) {
      if (await isTemporary(path)) continue;
      throw new QctlError(`${path} cannot be changed while a state only looks`, { hint: PLAN_HINT });
    }
    return write();
  }

  // A member that is added to `Host` does not compile here until it is guarded, or listed as harmless.
  const guarded: Host = {
    ...(host as Pick<Host, Harmless>),
    write: (path, ...rest) => changing([path], () => host.write(path, ...rest)),
    append: (path, bytes) => changing([path], () => host.append(path, bytes)),
    mkdir: (path, ...rest) => changing([path], () => host.mkdir(path, ...rest)),
    symlink: (target, path) => changing([path], () => host.symlink(target, path)),
    hardlink: (target, path) => changing([path, target], () => host.hardlink(target, path)),
    rename: (from, to) => changing([from, to], () => host.rename(from, to)),
    remove: (path) => changing([path], () => host.remove(path)),
    setAttributes: (path, ...rest) => changing([path], () => host.setAttributes(path, ...rest)),
    download: (url, path, ...rest) => changing([path], () => host.download(url, path, ...rest)),
    async temporaryFolder(options) {
      await changing(options?.parent === undefined ? [] : [options.parent], () => Promise.resolve());
      const folder = await host.temporaryFolder(options);
      lock.temporaryFolders.push(folder);
      return folder;
    },
  };
  originals.set(guarded, originals.get(host) ?? host);
  return guarded;
}

export async function whilePlanning<T>({ memo, test }: Context, plan: () => T | Promise<T>): Promise<T> {
  const lock = memo.of(lockOfRun);
  lock.plans++;
  try {
    return await plan();
  } finally {
    lock.plans--;
    lock.dryRun = test;
  }
}
