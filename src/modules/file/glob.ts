import { fnmatch, isGlob } from '../../base/python/fnmatch.ts';
import type { Host } from '../../engine/host/host.ts';
import { expandHome } from '../../system/files/paths.ts';
import { overlap } from '../../system/overlap.ts';
import { orNothing } from '../../system/probe.ts';

async function namesIn(host: Host, folder: string): Promise<string[]> {
  return (await orNothing(host.list(folder || '.')))?.map(({ name }) => name) ?? [];
}

/** Python's `glob.glob` on the host, sorted. A wildcard does not match a leading dot. */
export async function expandGlob(host: Host, glob: string): Promise<string[]> {
  let paths = [''];
  for (const [index, part] of (await expandHome(host, glob)).split('/').entries()) {
    const matches = (name: string): boolean => fnmatch(name, part) && (part.startsWith('.') || !name.startsWith('.'));
    const next = await overlap(paths, async (path) => {
      const folder = index === 0 ? '' : `${path}/`;
      const names = isGlob(part) ? (await namesIn(host, folder)).filter(matches) : [part];
      return names.map((name) => folder + name);
    });
    paths = next.flat();
  }
  const found = await overlap(paths.filter(Boolean), async (path) => ((await host.stat(path)) ? [path] : []));
  return found.flat().sort();
}
