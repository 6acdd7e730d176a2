import path from 'node:path';
import { decodeText, encodeText } from '../base/python/text.ts';
import { withoutByteOrderMark } from '../base/source.ts';
import { changedMeanwhile } from '../engine/host/errors.ts';
import type { Attributes, Host } from '../engine/host/host.ts';
import { bareLinesOf, joinLines } from './files/lines.ts';
import { followLinks, isFolder, makeFolders } from './files/paths.ts';

const linesIn = (bytes: Buffer | null): string[] => (bytes ? bareLinesOf(withoutByteOrderMark(decodeText(bytes))) : []);

/** The lines of a system file, without their endings. A missing file has none. */
export async function readLines(host: Host, file: string): Promise<string[]> {
  return linesIn((await host.stat(file, { follow: true })) ? await host.read(file) : null);
}

/** Writes through a link. `ifNew` is for a file that is not there yet; one that is keeps its owner and mode. */
export async function writeConfig(
  host: Host,
  name: string,
  bytes: Uint8Array,
  ifNew: Attributes = { mode: 0o644 },
  basedOn?: Uint8Array | null,
): Promise<void> {
  const { file, found } = await followLinks(host, name);
  await makeFolders(host, path.dirname(file), { mode: 0o755 });
  await host.write(file, bytes, { ...(!found && ifNew), basedOn });
}

/** Writes the lines that were made from those that `readLines` gave, unless the file has changed since. */
export async function editConfig(
  host: Host,
  name: string,
  before: readonly string[],
  after: readonly string[],
  ifNew?: Attributes,
): Promise<void> {
  const present = (await host.stat(name, { follow: true })) ? await host.read(name) : null;
  if (joinLines(linesIn(present)) !== joinLines(before)) throw changedMeanwhile(name);
  await writeConfig(host, name, encodeText(joinLines(after)), ifNew, present);
}

/** The files of a drop-in folder, in the order in which they are read. */
export async function dropIns(host: Host, folder: string, suffix: string): Promise<string[]> {
  const entries = (await isFolder(host, folder)) ? await host.list(folder) : [];
  const files = entries.filter(({ name, kind }) => name.endsWith(suffix) && kind !== 'directory');
  return files.map(({ name }) => `${folder}/${name}`).sort();
}
