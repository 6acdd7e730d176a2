import type { Host } from '../../host/host.ts';
import type { Permissions } from '../../system/files/permissions.ts';
import { pendingAdjustments, type PendingAdjustments } from '../../system/files/plan-folder.ts';
import { overlap, walk } from '../../system/files/walk.ts';

/** What it takes for these paths, and all below them, to have the owner. */
export async function pendingOwnership(
  host: Host,
  tops: readonly string[],
  wanted: Permissions,
): Promise<PendingAdjustments> {
  const trees = await overlap(wanted.user === undefined && wanted.group === undefined ? [] : tops, async (top) => {
    const found = await host.stat(top);
    return found ? [{ ...found, path: top }, ...(found.kind === 'directory' ? await walk(host, top) : [])] : [];
  });
  return pendingAdjustments(
    host,
    trees.flat().map((found) => ({ name: found.path, file: found.path, found, wanted })),
  );
}
