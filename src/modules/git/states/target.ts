import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Host } from '../../../engine/host/host.ts';
import { redact } from '../../../system/files/download.ts';

/** What is at the place of a clone. A folder inside some other clone is not one itself. */
export async function inspectTarget(host: Host, target: string, bare = false): Promise<'clone' | 'free' | 'occupied'> {
  if (!target.startsWith('/')) throw new QctlError(`target '${target}' is not an absolute path`);
  const found = await host.stat(target, { follow: true });
  if (!found) return 'free';
  if (found.kind !== 'directory') throw new QctlError(`Target '${target}' exists and is not a folder`);
  const names = (await host.list(target)).map(({ name }) => name);
  if ((bare ? ['refs', 'HEAD'] : ['.git']).every((name) => names.includes(name))) return 'clone';
  return names.length === 0 ? 'free' : 'occupied';
}

export const occupied = (target: string): string =>
  `Target '${target}' exists, is non-empty and is not a git repository`;

/** How Salt reports a new clone. */
export const newClone = (url: string, target: string): { new: string } => ({ new: `${redact(url)} => ${target}` });
