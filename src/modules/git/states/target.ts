import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Outcome } from '../../../engine/context/plan.ts';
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

/**
 * Puts a whole clone in the place of what a folder holds, or changes nothing. The clone is made within the folder, which
 * may be a mount point and keeps its owner and mode.
 */
export async function replaceContents(
  host: Host,
  target: string,
  cloneInto: (folder: string) => Promise<Outcome>,
): Promise<Outcome> {
  const old = await host.list(target);
  const draft = `${target}/.qctl-clone-${crypto.randomUUID()}`;
  try {
    const outcome = await cloneInto(draft);
    if (outcome.failed) return { ...outcome, changes: {} };
    for (const { name } of old) await host.remove(`${target}/${name}`);
    // What marks a clone comes last, so that half a clone never passes for one.
    const rank = (name: string): number => ['HEAD', '.git'].indexOf(name);
    const names = (await host.list(draft)).map(({ name }) => name).sort((a, b) => rank(a) - rank(b));
    for (const name of names) await host.rename(`${draft}/${name}`, `${target}/${name}`);
    return outcome;
  } finally {
    await host.remove(draft);
  }
}

export const occupied = (target: string): string =>
  `Target '${target}' exists, is non-empty and is not a git repository`;

/** How Salt reports a new clone. */
export const newClone = (url: string, target: string): { new: string } => ({ new: `${redact(url)} => ${target}` });
