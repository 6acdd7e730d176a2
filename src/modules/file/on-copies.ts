import path from 'node:path';
import type { Host } from '../../engine/host/host.ts';
import { mergeTree } from '../../system/files/copy.ts';
import { makeFolders } from '../../system/files/paths.ts';
import { walk } from '../../system/files/walk.ts';

/** Lets a program edit copies of some files of a folder and, if `edit` says so, does the same to the files themselves. */
export async function onCopies(
  host: Host,
  folder: string,
  names: readonly string[],
  edit: (copies: string) => Promise<boolean>,
): Promise<void> {
  const copies = await host.temporaryFolder({ onDisk: true, forState: true });
  const originals = new Map<string, Buffer | undefined>();
  for (const name of new Set(names.map((one) => path.normalize(one)))) {
    const [file, copy] = [`${folder}/${name}`, path.join(copies, path.join('/', name))];
    const found = await host.stat(file);
    if (!found) continue;
    await makeFolders(host, path.dirname(copy));
    await mergeTree(host, file, found, copy);
    originals.set(name, found.kind === 'file' ? await host.read(copy) : undefined);
  }
  if (!(await edit(copies))) return;

  for (const copy of await walk(host, copies)) {
    const name = path.relative(copies, copy.path);
    const file = `${folder}/${name}`;
    if (copy.kind === 'directory') await makeFolders(host, file);
    else if (copy.linkTarget !== undefined) await host.symlink(copy.linkTarget, file);
    else await host.write(file, { copyOf: copy.path }, { mode: copy.mode, basedOn: originals.get(name) });
    originals.delete(name);
  }
  for (const name of originals.keys()) {
    await host.remove(`${folder}/${name}`);
    // The folders that this leaves empty go too.
    for (let above = path.dirname(name); above !== '.'; above = path.dirname(above)) {
      if (
        (await host.stat(`${folder}/${above}`))?.kind !== 'directory' ||
        (await host.list(`${folder}/${above}`)).length > 0
      )
        break;
      await host.remove(`${folder}/${above}`);
    }
  }
}
