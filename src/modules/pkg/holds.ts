import type { PackageManager } from '../../system/packages/manager.ts';

/** Those of the packages that are not yet held, or not yet free, as wanted. */
export async function holdsToChange(
  manager: PackageManager,
  names: readonly string[],
  hold: boolean | undefined,
): Promise<string[]> {
  if (hold === undefined) return [];
  const held = await manager.holds();
  return names.filter((name) => held.has(name) !== hold);
}

/** How Salt reports a hold that was set or lifted. */
export function holdChange({ format }: PackageManager, hold: boolean): { old: string; new: string } {
  const free = format === 'deb' ? 'install' : '';
  return hold ? { old: free, new: 'hold' } : { old: 'hold', new: free };
}

export function holdComment(name: string, hold: boolean): string {
  return `Package ${name} is ${hold ? 'now' : 'no longer'} being held.`;
}
