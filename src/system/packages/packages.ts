import type { Data } from '../../base/python/data.ts';
import type { Context } from '../../engine/context/context.ts';
import type { Host } from '../../engine/host/host.ts';
import { APT_INDEX } from './apt.ts';
import { chooseManager } from './choose.ts';
import { Dom0Update } from './dom0-update.ts';
import { fingerprint } from './fingerprint.ts';
import type { InstalledPackages, PackageManager, PackageOptions } from './manager.ts';

export interface Freshness {
  readonly refresh?: boolean;
  /** Seconds for which apt's index counts as fresh. */
  readonly cache_valid_time?: number;
}

/** One run's view of the host's packages. What it remembers is checked against the files that it came from. */
export class Packages {
  #inventory: { readonly fingerprint: string; readonly found: InstalledPackages } | undefined;
  /** The repositories as they were at the last refresh of the system's index. */
  #refreshedFor: string | undefined;
  #preview: { readonly refreshedFor: string; readonly indexFolder: string } | undefined;

  constructor(
    readonly manager: PackageManager,
    private readonly host: Host,
    private readonly databasePaths: readonly string[],
  ) {}

  async inventory(): Promise<InstalledPackages> {
    const now = await fingerprint(this.host, this.databasePaths);
    if (this.#inventory?.fingerprint !== now) {
      this.#inventory = { fingerprint: now, found: await this.manager.inventory() };
    }
    return this.#inventory.found;
  }

  /** The inventory after a change of our own, which must not depend on the file system's clock. */
  reread(): Promise<InstalledPackages> {
    this.#inventory = undefined;
    return this.inventory();
  }

  async refresh(options: PackageOptions): Promise<Data> {
    const repositories = await this.#repositories();
    const fetched = await this.manager.refresh(options);
    this.#refreshedFor = repositories;
    return fetched;
  }

  /**
   * Refreshes the index, unless this run has done so for the same repositories. A dry run fetches into a temporary
   * folder, so read the index with the options that this returns.
   */
  async freshen(options: PackageOptions & Freshness, dryRun = false): Promise<PackageOptions> {
    if (options.refresh === false) return options;
    const repositories = await this.#repositories();
    if (repositories === this.#refreshedFor) return options;
    if (this.#refreshedFor === undefined && (await this.isYoungerThan(options.cache_valid_time))) return options;
    if (!dryRun) await this.refresh(options);
    // dom0's index lives in the update qube, where there is no folder of ours.
    if (!dryRun || this.manager instanceof Dom0Update) return options;
    if (this.#preview?.refreshedFor !== repositories) {
      const indexFolder = await this.host.temporaryFolder({ onDisk: true });
      await this.manager.refresh({ ...options, indexFolder });
      this.#preview = { refreshedFor: repositories, indexFolder };
    }
    return { ...options, indexFolder: this.#preview.indexFolder };
  }

  async isYoungerThan(seconds: number | undefined): Promise<boolean> {
    const index = seconds && this.manager.format === 'deb' ? await this.host.stat(APT_INDEX) : undefined;
    return index !== undefined && Date.now() / 1000 - index.mtime < (seconds ?? 0);
  }

  /** The version that each package would be installed at or upgraded to. One that is up to date is left out. */
  async newer(names: readonly string[], options: PackageOptions): Promise<Map<string, string>> {
    const [{ installed }, candidates] = await Promise.all([this.inventory(), this.manager.candidates(names, options)]);
    const newer = new Map<string, string>();
    for (const name of names) {
      const [have, candidate] = [installed.get(name)?.at(-1), candidates.get(name)];
      if (candidate && (!have || this.manager.scheme(candidate, have) > 0)) newer.set(name, candidate);
    }
    return newer;
  }

  #repositories(): Promise<string> {
    return fingerprint(this.host, this.manager.repositoryPaths);
  }
}

const packagesOfRun = (): { packages?: Packages } => ({});

export async function packagesOf(context: Context): Promise<Packages> {
  const kept = context.memo.of(packagesOfRun);
  if (!kept.packages) {
    const manager = await chooseManager(context);
    kept.packages = new Packages(manager, context.host, await manager.databasePaths());
  }
  return kept.packages;
}
