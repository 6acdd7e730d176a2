import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Host } from '../../engine/host/host.ts';

export interface Inode {
  readonly device: string;
  readonly inode: string;
  readonly links: number;
}

/** Which file a path names. A link is not followed. */
export async function inodeOf(host: Host, file: string): Promise<Inode> {
  const { status, stdout, stderr } = await host.run(['stat', '--format=%d %i %h', '--', file]);
  if (status !== 0) throw new QctlError(stderr.toString().trim());
  const [device = '', inode = '', links] = stdout.toString().split(' ');
  return { device, inode, links: Number(links) };
}
