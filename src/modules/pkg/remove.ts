import type { Changes } from '../../engine/context/plan.ts';
import type { InstalledPackages, PackageOptions, PackageSelection, Versions } from '../../system/packages/manager.ts';
import type { Packages } from '../../system/packages/packages.ts';
import { satisfies, type Matching } from '../../system/packages/versions.ts';
import type { Request } from './requests.ts';
import { transact, versionChanges } from './transaction.ts';

export type Removal = 'remove' | 'purge';

const onDisk = ({ installed, unfinished }: InstalledPackages): Versions => new Map([...installed, ...unfinished]);

/** What is there to remove of the requested packages. */
export async function removable(
  packages: Packages,
  action: Removal,
  requests: readonly Request[],
  matching: Matching,
): Promise<PackageSelection[]> {
  const inventory = await packages.inventory();
  const present = onDisk(inventory);
  return requests.flatMap(({ name, spec }): PackageSelection[] => {
    if (action === 'purge' && inventory.residual.has(name)) return [{ name }];
    const versions = present.get(name);
    if (!versions || !spec) return versions ? [{ name }] : [];
    return versions
      .filter((version) => satisfies(packages.manager.scheme, version, spec, matching))
      .map((version) => ({ name, version }));
  });
}

export async function removePackages(
  packages: Packages,
  action: Removal,
  selections: readonly PackageSelection[],
  options: PackageOptions,
): Promise<{ changes: Changes; failure: string | undefined }> {
  const { manager } = packages;
  const { before, after, failure } = await transact(packages, () => manager.remove(action, selections, options));
  const changes = versionChanges(onDisk(before), onDisk(after));
  if (action === 'remove' || manager.format !== 'deb') return { changes, failure };
  const removed = versionChanges(before.residual, after.residual);
  const anything = Object.keys({ ...removed, ...changes }).length > 0;
  return { changes: anything ? { removed, installed: changes } : {}, failure };
}
