import path from 'node:path';
import type { Attributes, Host } from '../host/host.ts';
import { decodeText, encodeText } from '../render/python/text.ts';
import { withoutByteOrderMark } from '../render/source.ts';
import { bareLinesOf, joinLines } from './files/lines.ts';
import { followLinks, isFolder, makeFolders } from './files/paths.ts';

/** The lines of a system file, without their endings. A missing file has none. */
export async function readLines(host: Host, file: string): Promise<string[]> {
  if (!(await host.stat(file, { follow: true }))) return [];
  return bareLinesOf(withoutByteOrderMark(decodeText(await host.read(file))));
}

/** Writes through a link. `ifNew` is for a file that is not there yet; one that is keeps its owner and mode. */
export async function writeConfig(
  host: Host,
  name: string,
  content: readonly string[] | Uint8Array,
  ifNew: Attributes = { mode: 0o644 },
): Promise<void> {
  const { file, found } = await followLinks(host, name);
  await makeFolders(host, path.dirname(file), { mode: 0o755 });
  const bytes = content instanceof Uint8Array ? content : encodeText(joinLines(content));
  await host.write(file, bytes, found ? undefined : ifNew);
}

/** The files of a drop-in folder, in the order in which they are read. */
export async function dropIns(host: Host, folder: string, suffix: string): Promise<string[]> {
  const entries = (await isFolder(host, folder)) ? await host.list(folder) : [];
  const files = entries.filter(({ name, kind }) => name.endsWith(suffix) && kind !== 'directory');
  return files.map(({ name }) => `${folder}/${name}`).sort();
}
