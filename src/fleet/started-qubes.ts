import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Site } from '../config/site.ts';
import { isQubesdError, type AdminClient } from '../qubesd/client.ts';
import { getProperty } from '../qubesd/properties.ts';
import { linesOf } from '../qubesd/qubes.ts';
import { Lock, lockFile, newRunId } from './lock.ts';

/** The time at which a qube booted, which tells one boot from the next. Empty for one that is not running. */
export function bootOf(admin: AdminClient, qube: string): Promise<string> {
  return getProperty(admin, qube, 'start_time').then(
    ({ value }) => value,
    (error: unknown) => (isQubesdError(error, 'QubesVMNotFoundError') ? '' : Promise.reject(error as Error)),
  );
}

/** Notes which qubes a run starts, in a file that the run keeps locked. One that is left unlocked is a killed run's. */
export class StartedQubes {
  #lock: Promise<Lock> | undefined;
  #closed = false;

  constructor(private readonly site: Site) {}

  /** Note a qube before it starts, and again with its boot once that is known. A netvm goes before its clients. */
  async note(qube: string, boot = ''): Promise<void> {
    if (this.#closed) return;
    const lock = await (this.#lock ??= this.begin());
    if (!this.#closed) appendFileSync(lock.file, `${qube} ${boot}\n`);
  }

  /** A start that was given up on may still make a note, which is dropped. */
  async close(): Promise<void> {
    this.#closed = true;
    (await this.#lock?.catch(() => undefined))?.discard();
  }

  /** Another run may find the new file before it is locked, and take it for a killed run's. */
  private async begin(): Promise<Lock> {
    for (;;) {
      const lock = new Lock(this.site, `started.${newRunId()}`);
      if ((await lock.tryTake()) && existsSync(lock.file)) return lock;
      lock.release();
    }
  }
}

/** The names of the locks of all such files, whether their runs are alive or not. */
export function startedLocks(site: Site): string[] {
  const folder = path.dirname(lockFile(site, 'started'));
  const files = existsSync(folder) ? readdirSync(folder) : [];
  return files.flatMap((file) => /^qctl\.(started\.[\da-f]+)\.lock$/.exec(file)?.[1] ?? []);
}

/** Each qube in such a file with its boot, clients before their netvms. */
export function readStarted(lock: Lock): [qube: string, boot: string][] {
  const lines = linesOf(readFileSync(lock.descriptor, 'utf8'));
  return [...new Map(lines.map((line) => line.split(' ') as [string, string]))].reverse();
}
