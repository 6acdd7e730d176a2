import type { FileInfo, Host } from '../../engine/host/host.ts';

/** Files that merely reading an rpm database makes or touches. */
const isScratch = (name: string, size: number): boolean =>
  /-shm$|\.lock$|^__db/.test(name) || (name.endsWith('-wal') && size === 0);

const marksOf = (info: FileInfo | undefined): unknown => info && [info.size, info.mtime, info.ctime];

async function describe(host: Host, path: string): Promise<unknown> {
  const info = await host.stat(path, { follow: true });
  if (info?.kind !== 'directory') return marksOf(info);
  const entries = (await host.list(path)).filter(({ name, size }) => !isScratch(name, size));
  return Promise.all(
    entries.map(async (entry) => {
      const file = entry.kind === 'link' ? await host.stat(`${path}/${entry.name}`, { follow: true }) : entry;
      return [entry.name, marksOf(file)];
    }),
  );
}

/** A text that changes when one of these files does, or a file directly in one of these folders. */
export async function fingerprint(host: Host, paths: readonly string[]): Promise<string> {
  return JSON.stringify(await Promise.all(paths.map((path) => describe(host, path))));
}
