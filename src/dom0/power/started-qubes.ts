import { appendFileSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import type { Site } from '../../engine/context/site.ts';
import { isQubesdError, type AdminClient } from '../../qubesd/client.ts';
import { getProperty } from '../../qubesd/properties.ts';
import { linesOf } from '../../qubesd/qubes.ts';
import { Lock, lockFile, newRunId } from '../run/lock.ts';

/** The time at which a qube booted, which tells one boot from the next. Empty for one that is not running. */
export function bootOf(admin: AdminClient, qube: string): Promise<string> {
  return getProperty(admin, qube, 'start_time').then(
    ({ value }) => value,
    (error: unknown) => (isQubesdError(error, 'QubesVMNotFoundError') ? '' : Promise.reject(error as Error)),
  );
}

/** The names of the locks of all runs' lists of started qubes, whether the runs are alive or not. */
export function startedLocks(site: Site): string[] {
  const folder = path.dirname(lockFile(site, 'started'));
  const files = existsSync(folder) ? readdirSync(folder) : [];
  return files.flatMap((file) => /^qctl\.(started\.[\da-f]+)\.lock$/.exec(file)?.[1] ?? []);
}

/** Each qube in such a list with its boot, clients before their netvms. A list that is gone has none. */
export function readStarted(file: string): [qube: string, boot: string][] {
  try {
    const boots = new Map(linesOf(readFileSync(file, 'utf8')).map((line) => line.split(' ') as [string, string]));
    return [...boots].filter(([, boot]) => boot !== DISOWNED).reverse();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return [];
    throw error;
  }
}

const DISOWNED = '-';

/**
 * The boots that are one run's to end. Their list is a file that the run keeps locked, so one that is left unlocked
 * is a killed run's.
 */
export class StartedQubes {
  readonly #boots = new Map<string, string>();
  #lock: Promise<Lock> | undefined;
  #closed = false;

  constructor(private readonly site: Site) {}

  /** Clients before their netvms. */
  get names(): string[] {
    return [...this.#boots.keys()].reverse();
  }

  /** A boot that is not known yet is taken to be the one that was noted. */
  has(qube: string, boot: string): boolean {
    return [boot, ''].some((noted) => noted === this.#boots.get(qube));
  }

  /** Whether another run's list has this boot. */
  async othersHave(qube: string, boot: string): Promise<boolean> {
    const own = (await this.#lock)?.file;
    const files = startedLocks(this.site).map((name) => lockFile(this.site, name));
    const noted = files.filter((file) => file !== own).flatMap(readStarted);
    return noted.some(([name, its]) => name === qube && [boot, ''].includes(its));
  }

  /** Note a qube before it starts, and again with its boot once that is known. A netvm goes before its clients. */
  async note(qube: string, boot = ''): Promise<void> {
    this.#boots.set(qube, boot);
    await this.#write(qube, boot);
  }

  async disown(qube: string): Promise<void> {
    if (this.#boots.delete(qube)) await this.#write(qube, DISOWNED);
  }

  /** A start that was given up on may still make a note, which is dropped. */
  async close(): Promise<void> {
    this.#closed = true;
    (await this.#lock?.catch(() => undefined))?.discard();
  }

  async #write(qube: string, boot: string): Promise<void> {
    if (this.#closed) return;
    const lock = await (this.#lock ??= this.#begin());
    if (!this.#closed) appendFileSync(lock.file, `${qube} ${boot}\n`);
  }

  /** Another run may find the new file before it is locked, and take it for a killed run's. */
  async #begin(): Promise<Lock> {
    for (;;) {
      const lock = new Lock(this.site, `started.${newRunId()}`);
      if ((await lock.tryTake()) && existsSync(lock.file)) return lock;
      lock.release();
    }
  }
}
