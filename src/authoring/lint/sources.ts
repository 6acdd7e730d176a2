import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { functionOf } from '../../engine/apply/chunk-index.ts';
import { hasSlot } from '../../engine/apply/slots.ts';
import type { Chunk } from '../../engine/compile/compile.ts';
import type { Context } from '../../engine/context/context.ts';
import { parseSaltUrl } from '../../engine/fileserver/address.ts';
import type { ServedFile } from '../../engine/fileserver/file-server.ts';
import type { ReportFinding } from './findings.ts';

/** The first of a state's sources that exists. */
export interface ChosenSource {
  readonly file: ServedFile;
  readonly address: string;
}

/** The arguments that may hold salt:// addresses, all of which are needed. Of `source`, one is enough. */
const ALL_NEEDED = ['sources', 'source_hash', 'key_url', 'requirements', 'identity'];

/** The addresses of each file that a state needs, with the argument that gives them. */
function needsOf(chunk: Chunk): [key: string, alternatives: string[]][] {
  const { low } = chunk;
  const itemsOf = (key: string): Value[] => [low.get(key) ?? []].flat().filter((item) => !hasSlot(item));
  const first = functionOf(chunk) === 'cmd.script' && !low.has('source') ? 'name' : 'source';
  const alternatives = itemsOf(first).map((item) => str(item instanceof PyDict ? (item.keys()[0] ?? '') : item));
  const others = ALL_NEEDED.flatMap((key) =>
    itemsOf(key).map((item): [string, string[]] => [
      key,
      [str(item instanceof PyDict ? (item.values()[0] ?? '') : item)],
    ]),
  );
  return alternatives.length > 0 ? [[first, alternatives], ...others] : others;
}

async function hintFor(
  { files }: Context,
  saltenv: string,
  path: string,
  isFolder: boolean,
): Promise<string | undefined> {
  for (const other of isFolder ? [] : await files.environments()) {
    if (await files.find(other, path)) return `The environment '${other}' has it: add ?saltenv=${other}.`;
  }
  const listing = await files.list(saltenv, '');
  return didYouMean(path, isFolder ? listing.folders : listing.files);
}

/** Reports the salt:// sources that are missing, and gives the file that `source` stands for. */
export async function lintSources(
  context: Context,
  chunk: Chunk,
  report: ReportFinding,
): Promise<ChosenSource | undefined> {
  const { files } = context;
  const isFolder = functionOf(chunk) === 'file.recurse';
  const fallback = str(chunk.low.get('saltenv') ?? chunk.saltenv);
  let chosen: ChosenSource | undefined;
  for (const [key, alternatives] of needsOf(chunk)) {
    const addresses = alternatives.map((address) => parseSaltUrl(address, fallback));
    if (!addresses.every((address) => address !== undefined)) continue;
    const found = await Promise.all(addresses.map(({ saltenv, path }) => files.find(saltenv, path)));
    const first = found.findIndex(Boolean);
    if (key === 'source' && first >= 0) chosen = { file: found[first]!, address: alternatives[first]! };
    const listings = await Promise.all(
      (isFolder ? addresses : []).map(({ saltenv, path }) => files.list(saltenv, path.replace(/\/+$/, ''))),
    );
    if (isFolder ? listings.some((listing) => listing.files.length + listing.folders.length > 0) : first >= 0) continue;
    const { saltenv, path } = addresses[0]!;
    // A state under a condition may never come to read its source.
    report(chunk.low.has('onlyif') || chunk.low.has('unless') ? 'warning' : 'error', {
      message: `${functionOf(chunk)}: the source ${alternatives.join(' or ')} is not found in the environment '${saltenv}'`,
      location: chunk.low.originOf(key) ?? chunk.location,
      hint: await hintFor(context, saltenv, path, isFolder),
    });
  }
  return chosen;
}
