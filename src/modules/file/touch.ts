import { arg } from '../../engine/context/arg.ts';
import type { Host } from '../../engine/host/host.ts';
import type { Destination } from '../../system/files/paths.ts';

export const timeArgs = {
  atime: arg.integer('The time of last access, in seconds since 1970. The default is now.'),
  mtime: arg.integer('The time of last change, in seconds since 1970. The default is now.'),
};

export async function touchFile(
  host: Host,
  { file, found }: Destination,
  times: { atime?: number; mtime?: number },
): Promise<void> {
  if (!found) await host.write(file, new Uint8Array(), { basedOn: null });
  const now = Date.now() / 1000;
  await host.setAttributes(file, { atime: times.atime ?? now, mtime: times.mtime ?? now });
}
