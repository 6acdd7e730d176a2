import path from 'node:path';
import { change, failed, isEmpty, unchanged, type Plan } from '../../engine/context/plan.ts';
import type { FileInfo, Host } from '../../engine/host/host.ts';
import { isWithin, withoutLastSlash } from '../../engine/host/path.ts';
import { makeLink, move } from '../../system/files/copy.ts';
import { requireParent } from '../../system/files/paths.ts';
import { ownerNames, permissionChanges, type Permissions } from '../../system/files/permissions.ts';
import { leadsInto, linkedPath } from './apart.ts';

export interface WantedLink {
  readonly name: string;
  readonly target: string;
  readonly owner: Permissions;
  readonly force: boolean;
  readonly makedirs: boolean;
  /** The mode of the folders that `makedirs` makes. */
  readonly mode?: number;
  readonly atomic?: boolean;
  readonly backupname?: string;
  readonly disallow_copy_and_unlink?: boolean;
}

const normal = (target: string): string => withoutLastSlash(path.normalize(target));

async function planOwnership(host: Host, { name, owner }: WantedLink, found: FileInfo): Promise<Plan> {
  if (isEmpty(permissionChanges(found, owner))) return unchanged(`Symlink ${name} is present`);
  const { uid = found.uid, gid = found.gid } = owner;
  const [before, after] = await Promise.all(
    [found, { uid, gid }].map(async (ids) => Object.values(await ownerNames(host, ids)).join(':')),
  );
  const apply = async (): Promise<{ changes: { ownership?: string } }> => {
    await host.setAttributes(name, { uid, gid });
    return { changes: { ownership: after } };
  };
  return change({ ownership: before }, apply, {
    would: `The symlink ${name} is present, but its ownership would be changed from ${before}`,
    done: `Set ownership of symlink ${name} to ${after}`,
  });
}

/** How to clear away the file or folder that is where the link should be, or why that is not allowed. */
async function wayToClear(host: Host, wanted: WantedLink, found: FileInfo): Promise<string | (() => Promise<void>)> {
  const { name, backupname, force } = wanted;
  const isFolder = found.kind === 'directory';
  if (await leadsInto(host, linkedPath(name, wanted.target), name))
    return `The link ${name} would lead to itself, and take the place of what it is meant to lead to`;
  if (backupname === undefined) {
    if (force || (wanted.atomic && !isFolder)) return () => (isFolder ? host.remove(name) : Promise.resolve());
    return `${isFolder ? 'Directory' : 'File'} exists where the symlink ${name} should be. Set force or backupname to replace it.`;
  }
  if (backupname.indexOf('/') > 0) return `Backupname must be an absolute path or a file name: ${backupname}`;
  const backup = path.resolve(path.dirname(name), backupname);
  if (isWithin(name, backup)) return `The backup ${backup} would replace ${name} itself`;
  if (!force && (await host.stat(backup)))
    return `The backup ${backup} of ${name} exists already. Set force to replace it.`;
  return async () => {
    if (!wanted.disallow_copy_and_unlink) return move(host, name, backup);
    await host.remove(backup);
    await host.rename(name, backup);
  };
}

export async function planLink(host: Host, wanted: WantedLink, found: FileInfo | undefined): Promise<Plan> {
  const { name, target, owner } = wanted;
  if (found?.linkTarget !== undefined && normal(found.linkTarget) === normal(target))
    return planOwnership(host, wanted, found);
  const clear = found && found.kind !== 'link' ? await wayToClear(host, wanted, found) : undefined;
  if (typeof clear === 'string') return failed(clear);

  const apply = async (): Promise<{ changes: { new: string } }> => {
    if (!found) await requireParent(host, name, wanted.makedirs, { uid: owner.uid, gid: owner.gid, mode: wanted.mode });
    await clear?.();
    await makeLink(host, target, name, owner);
    return { changes: { new: name } };
  };
  const done = `Created new symlink ${name} -> ${target}`;
  if (!found) return change({ new: name }, apply, { would: `Symlink ${name} to ${target} is set for creation`, done });
  if (!clear)
    return change({ change: name }, apply, { would: `Link ${name} target is set to be changed to ${target}`, done });
  const would = `The file or directory ${name} is set for removal to make way for a new symlink targeting ${target}`;
  return change({}, apply, { would, done });
}
