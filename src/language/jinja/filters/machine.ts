import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../../base/python/compare.ts';
import { toList } from '../../../base/python/iterate.ts';
import { integer, optional, plain, takes, text, withDefault, type Table } from '../../../base/python/signature.ts';
import { itemOf } from '../../../base/python/subscript.ts';
import type { Value } from '../../../base/python/value.ts';
import type { CallSite } from '../lookup.ts';
import { bytesOf } from './conversions.ts';
import type { WaitingFilter } from './index.ts';

/** The start of a file, or nothing if there is no file to read. */
async function head(path: Value, size: number, site: CallSite): Promise<Buffer | undefined> {
  if (!truthy(await site.callSalt('file.file_exists', text(path)))) return undefined;
  return bytesOf(await site.callSalt('file.read', path, true)).subarray(0, size);
}

function looksLikeText(block: Buffer): boolean {
  if (block.includes(0)) return false;
  if (!block.toString().slice(0, -1).includes('\ufffd')) return true;
  return (
    block.filter((byte) => byte > 126 || (byte < 32 && !'\n\r\t\f\b'.includes(String.fromCharCode(byte)))).length <=
    block.length * 0.3
  );
}

/** These read the machine that the template is rendered for, so they go through Salt's functions. */
export const MACHINE_FILTERS: Table<WaitingFilter> = {
  file_hashsum: takes(
    { form: withDefault(text, 'sha256'), chunk_size: optional(integer) },
    async (path, { form }, site) => {
      if (truthy(await site.callSalt('file.file_exists', text(path))))
        return site.callSalt('file.get_hash', path, form);
      throw new QctlError(`there is no file ${text(path)} to hash`);
    },
  ),
  get_uid: plain(async (user, site) => itemOf(await site.callSalt('user.info', user ?? 'root'), 'uid') ?? null),
  is_bin_file: plain(async (path, site) => {
    const block = await head(path, 2048, site);
    return block !== undefined && !looksLikeText(block);
  }),
  is_empty: plain(
    async (path, site) =>
      truthy(await site.callSalt('file.file_exists', text(path))) &&
      itemOf(await site.callSalt('file.stats', path), 'size') === 0,
  ),
  is_text_file: takes({ blocksize: withDefault(integer, 512) }, async (path, { blocksize }, site) => {
    const block = await head(path, blocksize, site);
    return block !== undefined && looksLikeText(block);
  }),
  list_files: plain(async (folder, site) => [
    ...new Set([folder, ...toList(await site.callSalt('file.find', text(folder)))]),
  ]),
  which: plain((program, site) => site.callSalt('cmd.which', text(program))),
};
