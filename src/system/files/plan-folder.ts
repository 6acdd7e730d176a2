import { change, isEmpty, unchanged, type Changes, type Plan } from '../../engine/context/plan.ts';
import type { Attributes, FileInfo, Host } from '../../engine/host/host.ts';
import { overlap } from '../overlap.ts';
import { requireParent } from './paths.ts';
import { attributesOf, permissionChanges, setPermissions, type Account, type Permissions } from './permissions.ts';

/** Something that exists, with the permissions that it should have. */
export interface Adjustment {
  /** As it is reported. */
  readonly name: string;
  /** As it is changed, where a link is followed. */
  readonly file: string;
  readonly found: FileInfo;
  readonly wanted: Permissions;
}

export async function adjustmentOf(
  host: Host,
  name: string,
  found: FileInfo,
  wanted: Permissions,
  follow: boolean,
): Promise<Adjustment> {
  if (!follow || found.kind !== 'link') return { name, file: name, found, wanted };
  const file = await host.realpath(name);
  const target = await host.stat(file);
  return target ? { name, file, found: target, wanted } : { name, file: name, found, wanted };
}

export interface PendingAdjustments {
  readonly byPath: Record<string, Record<string, Account>>;
  /** After a real run, Salt also gives the last user, group and mode that it set. */
  readonly last: Record<string, Account>;
  apply(): Promise<unknown>;
}

export function pendingAdjustments(host: Host, adjustments: readonly Adjustment[]): PendingAdjustments {
  const pending = adjustments
    .map((adjustment) => ({ ...adjustment, changes: permissionChanges(adjustment.found, adjustment.wanted) }))
    .filter(({ changes }) => !isEmpty(changes));
  return {
    byPath: Object.fromEntries(pending.map(({ name, changes }) => [name, changes])),
    last: Object.fromEntries(pending.flatMap(({ changes }) => Object.entries(changes))),
    apply: () => overlap(pending, ({ file, found, wanted }) => setPermissions(host, file, found, wanted)),
  };
}

export const newFolderChanges = (name: string): Record<string, Record<string, string>> => ({
  [name]: { directory: 'new' },
});

export function folderComments(
  name: string,
  byPath: Record<string, Record<string, Account>>,
): { would: string; done: string } {
  const lines = Object.entries(byPath).flatMap(([file, changes]) =>
    Object.entries(changes).map(([key, value]) => `${file}: ${key} - ${value}\n`),
  );
  return { would: `The following files will be changed:\n${lines.join('')}`, done: `Directory ${name} updated` };
}

export async function createFolder(host: Host, name: string, makedirs: boolean, attributes: Attributes): Promise<void> {
  await requireParent(host, name, makedirs, attributesOf(attributes));
  await host.mkdir(name, attributesOf(attributes));
}

export const correctFolder = (name: string): Plan => unchanged(`The directory ${name} is in the correct state`);

export function planAdjustments(name: string, pending: PendingAdjustments): Plan {
  if (isEmpty(pending.byPath)) return correctFolder(name);
  const apply = async (): Promise<{ changes: Changes }> => {
    await pending.apply();
    return { changes: { ...pending.byPath, ...pending.last } };
  };
  return change(pending.byPath, apply, folderComments(name, pending.byPath));
}
