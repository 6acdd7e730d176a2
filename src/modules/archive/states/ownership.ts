import path from 'node:path';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Host } from '../../../engine/host/host.ts';
import { isWithin } from '../../../engine/host/path.ts';
import type { Permissions } from '../../../system/files/permissions.ts';
import { pendingAdjustments, type PendingAdjustments } from '../../../system/files/plan-folder.ts';
import { walk } from '../../../system/files/walk.ts';
import { overlap } from '../../../system/overlap.ts';

/** What it takes for these paths, and all below them, to have the owner. */
export async function pendingOwnership(
  host: Host,
  folder: string,
  tops: readonly string[],
  wanted: Permissions,
): Promise<PendingAdjustments> {
  const trees = await overlap(wanted.user === undefined && wanted.group === undefined ? [] : tops, async (top) => {
    const [parent, real] = await Promise.all([host.realpath(path.dirname(top)), host.realpath(folder)]);
    if (path.resolve(top) !== folder && !isWithin(parent, real))
      throw new QctlError(`A link leads ${top} outside ${folder}`);
    const found = await host.stat(path.resolve(top));
    return found ? [{ ...found, path: top }, ...(found.kind === 'directory' ? await walk(host, top) : [])] : [];
  });
  return pendingAdjustments(
    host,
    trees.flat().map((found) => ({ name: found.path, file: found.path, found, wanted })),
  );
}
