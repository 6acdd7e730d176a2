import { spawn, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, mkdirSync, openSync, rmSync } from 'node:fs';
import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Site } from '../../engine/context/site.ts';
import { stderrOf } from '../../protocol/from-worker/program.ts';

const HELD_BY_ANOTHER = 75;
const RUN_ID_BYTES = 6;

export const newRunId = (): string => Buffer.from(crypto.getRandomValues(new Uint8Array(RUN_ID_BYTES))).toString('hex');
export const lockFile = (site: Site, name: string): string => site.path(`/run/qubes/qctl.${name}.lock`);
export const qubeLock = (site: Site, qube: string): Lock => new Lock(site, `qube.${qube}`);

/**
 * A lock between runs. `flock` takes it on a file that this process keeps open, so the kernel frees it however
 * the process ends, and no lock is ever stale.
 */
export class Lock {
  readonly file: string;
  readonly descriptor: number;

  constructor(site: Site, name: string) {
    this.file = lockFile(site, name);
    try {
      mkdirSync(path.dirname(this.file), { recursive: true });
      // Reading is enough to lock, so root and the members of group qubes can use each other's files.
      this.descriptor = openSync(this.file, constants.O_RDONLY | constants.O_CREAT | constants.O_NOFOLLOW, 0o644);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      throw new QctlError(`cannot open the lock ${this.file} (${code})`, { hint: 'Run qctl as root.' });
    }
  }

  /** False if another run holds it. */
  tryTake(): Promise<boolean> {
    return this.flock(['--nonblock']);
  }

  /** False if another run still holds it after this long. */
  take(seconds: number, signal: AbortSignal): Promise<boolean> {
    return this.flock(['--timeout', String(seconds)], signal);
  }

  release(): void {
    closeSync(this.descriptor);
  }

  /** Only for a lock that nobody will want again: two runs could otherwise hold two files of one name. */
  discard(): void {
    rmSync(this.file, { force: true });
    this.release();
  }

  /** Not through execa, which takes longer to load than many a run in dom0 needs for its states. */
  private async flock(flags: readonly string[], signal?: AbortSignal): Promise<boolean> {
    const args = [...flags, `--conflict-exit-code=${HELD_BY_ANOTHER}`, '3'];
    const stdio: StdioOptions = ['ignore', 'ignore', 'pipe', this.descriptor];
    const flock = spawn('flock', args, { cwd: '/', detached: true, stdio, signal });
    const errorOutput = stderrOf(flock.stderr!);
    const fail = (why: string): never => {
      throw new QctlError(`cannot lock ${this.file}: ${why}`);
    };
    const notRun = ({ code }: NodeJS.ErrnoException): never => fail(`cannot run flock, of util-linux (${code})`);
    const [status] = (await once(flock, 'close').catch(notRun)) as [number | null];
    if (status !== 0 && status !== HELD_BY_ANOTHER) fail(errorOutput());
    return status === 0;
  }
}
