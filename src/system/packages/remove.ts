import type { Changes } from '../../context/plan.ts';
import type { PackageOptions, Selection } from './manager.ts';
import type { Packages } from './packages.ts';
import type { Request } from './requests.ts';
import { transact, versionChanges } from './transaction.ts';
import { satisfies, type Matching } from './versions.ts';

export type Removal = 'remove' | 'purge';

/** What is there to remove of the requested packages. */
export async function removable(
  packages: Packages,
  action: Removal,
  requests: readonly Request[],
  matching: Matching,
): Promise<Selection[]> {
  const { installed, residual } = await packages.inventory();
  return requests.flatMap(({ name, spec }): Selection[] => {
    if (action === 'purge' && residual.has(name)) return [{ name }];
    const versions = installed.get(name);
    if (!versions || !spec) return versions ? [{ name }] : [];
    return versions
      .filter((version) => satisfies(packages.manager.scheme, version, spec, matching))
      .map((version) => ({ name, version }));
  });
}

export async function removePackages(
  packages: Packages,
  action: Removal,
  selections: readonly Selection[],
  options: PackageOptions,
): Promise<{ changes: Changes; failure: string | undefined }> {
  const { manager } = packages;
  const { before, after, changes, failure } = await transact(packages, () =>
    manager.remove(action, selections, options),
  );
  if (action === 'remove' || manager.format === 'rpm') return { changes, failure };
  const removed = versionChanges(before.residual, after.residual);
  const anything = Object.keys({ ...removed, ...changes }).length > 0;
  return { changes: anything ? { removed, installed: changes } : {}, failure };
}
