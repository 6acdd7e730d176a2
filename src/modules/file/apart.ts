import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Host } from '../../engine/host/host.ts';
import { MAX_LINKS } from '../../engine/host/limits.ts';
import { isWithin } from '../../engine/host/path.ts';

/** Where a path is, with the links above it resolved. */
async function placeOf(host: Host, file: string): Promise<string> {
  return path.join(await host.realpath(path.dirname(file)), path.basename(file));
}

/** Whether following `start`, link by link, reaches `name` or something in it. */
export async function leadsInto(host: Host, start: string, name: string): Promise<boolean> {
  const end = await placeOf(host, name);
  const seen = new Set<string>();
  for (let place = await placeOf(host, start); !seen.has(place) && seen.size < MAX_LINKS;) {
    if (isWithin(place, end)) return true;
    seen.add(place);
    const target = (await host.stat(place))?.linkTarget;
    if (target !== undefined) place = await placeOf(host, linkedPath(place, target));
  }
  return false;
}

/** The path that a link's target stands for. Its `..` are left to the kernel. */
export const linkedPath = (link: string, target: string): string =>
  path.isAbsolute(target) ? target : `${path.dirname(link)}/${target}`;

/** Throws where writing `name` from `source` would destroy the source, or what it leads to. */
export async function assertApart(host: Host, source: string, name: string): Promise<void> {
  const [from, to] = await Promise.all([placeOf(host, source), placeOf(host, name)]);
  if (isWithin(from, to) || isWithin(to, from))
    throw new QctlError(`${source} and ${name} are the same, or one holds the other`);
  if (await leadsInto(host, source, name))
    throw new QctlError(`${source} is a link into ${name}, which it would destroy`, {
      hint: 'To be rid of the link, use file.absent.',
    });
}
