import type { InstalledPackages, Versions } from '../../system/packages/manager.ts';
import type { Packages } from '../../system/packages/packages.ts';
import { failureOf } from '../../system/tool.ts';

/** Salt's map of what changed. A package that is not there has the version ''. */
export type VersionChanges = Record<string, { old: string; new: string }>;

export interface Transaction {
  readonly before: InstalledPackages;
  readonly after: InstalledPackages;
  readonly changes: VersionChanges;
  /** Why it stopped. Some packages may have changed all the same. */
  readonly failure: string | undefined;
}

export const versionText = (versions: Versions, name: string): string => versions.get(name)?.join(',') ?? '';

export function versionChanges(before: Versions, after: Versions): VersionChanges {
  const names = [...new Set([...before.keys(), ...after.keys()])].sort();
  const pairs = names.map((name) => [name, { old: versionText(before, name), new: versionText(after, name) }] as const);
  return Object.fromEntries(pairs.filter(([, change]) => change.old !== change.new));
}

/** Does something to packages, and reports what really changed whether it succeeded or not. */
export async function transact(packages: Packages, act: () => Promise<void>): Promise<Transaction> {
  const before = await packages.inventory();
  const failure = await failureOf(act);
  const after = await packages.reread();
  return { before, after, changes: versionChanges(before.installed, after.installed), failure };
}
