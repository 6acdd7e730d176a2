import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg } from '../../../engine/context/arg.ts';
import type { FileInfo, Host } from '../../../engine/host/host.ts';
import { statOf } from '../../../system/files/paths.ts';

export const pathArg = arg.string('A path on the target.').required();
export const followArg = arg.flag('Look at what a link leads to.', true);

export async function existing(host: Host, path: string, follow = true): Promise<FileInfo> {
  const found = (await statOf(host, path, follow)) ?? (await statOf(host, path, false));
  if (!found) throw new QctlError(`Path not found: ${path}`);
  return found;
}
