import { posix } from 'node:path';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { toValue, type Data } from '../../../base/python/data.ts';
import { str } from '../../../base/python/repr.ts';
import { decodeText, encodeText } from '../../../base/python/text.ts';
import { arg } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { parseSaltUrl } from '../../../engine/fileserver/address.ts';
import type { ServedFile } from '../../../engine/fileserver/file-server.ts';
import type { Content } from '../../../engine/host/host.ts';
import { renderTemplate } from '../../../engine/sls/render.ts';
import { download } from '../../../system/files/download.ts';
import { isFolder, makeFolders } from '../../../system/files/paths.ts';
import { assertFitsInMemory } from '../../../system/files/payload.ts';
import { HASH_ALGORITHMS } from '../../../system/files/source-hash.ts';
import { isUrl, openSource, sourceArgs } from '../../../system/files/source.ts';
import { saltenvArg as saltenv } from './list.ts';

const path = arg.string('A `salt://` or http(s) address, or a path on the target.').required();
const dest = arg.string('Where to put it on the target.').required();
const makedirs = arg.flag('Make missing folders.');
const { source_hash, verify_ssl, use_etag } = sourceArgs;

type FetchSource = ({ readonly served: ServedFile } | { readonly onHost: string }) & { size: number; mode: number };

async function locate(context: Context, address: string, saltenv = context.saltenv): Promise<FetchSource | undefined> {
  const url = parseSaltUrl(address, saltenv);
  if (url) {
    const served = await context.files.find(url.saltenv, url.path);
    return served && { served, size: served.size, mode: served.mode };
  }
  const onHost = isUrl(address) ? await download(context, address) : address.replace(/^file:\/\//, '');
  const found = await context.host.stat(onHost, { follow: true });
  return found?.kind === 'file' ? { onHost, size: found.size, mode: found.mode } : undefined;
}

const contentOf = ({ files }: Context, file: FetchSource): Content =>
  'served' in file ? files.stream(file.served) : { copyOf: file.onHost };

/** The path that was written, or False where its folder is missing. */
async function put(
  { host }: Context,
  content: Content,
  to: string,
  makeMissing: boolean,
  mode?: number,
): Promise<string | false> {
  if (!posix.isAbsolute(to)) throw new QctlError(`the destination must be an absolute path, not '${to}'`);
  if (makeMissing) await makeFolders(host, posix.dirname(to));
  else if (!(await isFolder(host, posix.dirname(to)))) return false;
  await host.write(await host.realpath(to), content, { mode });
  return to;
}

export const getFileStr = defineFunction({
  effect: 'reads',
  summary: 'The text of a file, or False where there is none.',
  args: { path, saltenv },
  async run({ path, saltenv }, context) {
    const file = await locate(context, path, saltenv);
    if (!file) return false;
    assertFitsInMemory(path, file.size);
    const bytes = await ('served' in file ? context.files.read(file.served) : context.host.read(file.onHost));
    return decodeText(bytes).replaceAll('\r\n', '\n');
  },
});

export const getFile = defineFunction({
  effect: 'changes',
  summary: 'Copy a file to the target. Gives its new path, or an empty string where there is no such file.',
  args: {
    path,
    dest,
    saltenv,
    makedirs,
    template: arg.unsupported('Put the values into the paths in the calling template.'),
    gzip: arg.value('Has no effect.'),
  },
  async run({ path, dest, saltenv, makedirs }, context) {
    const file = await locate(context, path, saltenv);
    if (!file) return '';
    const intoFolder = dest.endsWith('/') || (await isFolder(context.host, dest));
    const name = posix.basename('served' in file ? file.served.path : path);
    return put(context, contentOf(context, file), intoFolder ? posix.join(dest, name) : dest, makedirs);
  },
});

export const getUrl = defineFunction({
  effect: 'changes',
  mayOnlyRead: true,
  summary:
    'Copy a file to the target and give its path or, with `dest=None`, give its text. False where there is none.',
  args: {
    path,
    dest: arg.value('Where to put it on the target. Unless set, it is kept for the length of this run.'),
    saltenv,
    makedirs,
    source_hash,
  },
  async run({ dest = '', ...args }, context, extras) {
    const cached = async (): Promise<Data> =>
      cacheFile.run({ ...args, verify_ssl: true, use_etag: false }, context, extras);
    if (dest === '') return cached();
    const path = args.source_hash && isUrl(args.path) ? str(toValue(await cached())) : args.path;
    if (dest === null) return getFileStr.run({ ...args, path }, context, extras);
    const copied = await getFile.run(
      { ...args, path, dest: str(dest), template: undefined, gzip: undefined },
      context,
      extras,
    );
    return copied || false;
  },
});

export const getDir = defineFunction({
  effect: 'changes',
  summary: 'Copy a `salt://` folder into a folder on the target. Gives the paths of the files.',
  args: {
    path: arg.string('A `salt://` address.').required(),
    dest,
    saltenv,
    template: arg.unsupported('Put the values into the paths in the calling template.'),
    gzip: arg.value('Has no effect.'),
  },
  async run({ path, dest, saltenv }, context) {
    const url = parseSaltUrl(path, saltenv ?? context.saltenv);
    if (!url) throw new QctlError(`cp.get_dir takes a salt:// address, not '${path}'`);
    const folder = url.path.replace(/\/+$/, '');
    const copies = [];
    for (const name of (await context.files.list(url.saltenv, folder)).files) {
      const served = await context.files.find(url.saltenv, name);
      const to = posix.join(dest, posix.relative(posix.dirname(`/${folder}`), `/${name}`));
      if (served) copies.push(await put(context, context.files.stream(served), to, true));
    }
    return copies;
  },
});

export const getTemplate = defineFunction({
  effect: 'changes',
  summary: 'Render a `salt://` template into a file on the target that only its owner can read.',
  args: { path, dest, template: arg.choice(['jinja'], 'The template language.'), saltenv, makedirs },
  keywords: 'Variables for the template.',
  async run({ path, dest, saltenv, makedirs }, context, { keywords }) {
    const file = await locate(context, path, saltenv);
    if (!file) return '';
    if (!('served' in file)) throw new QctlError(`cp.get_template takes a salt:// address, not '${path}'`);
    const variables = new Map([...keywords].map(([name, value]) => [str(name), value]));
    return put(context, encodeText(await renderTemplate(context, file.served, { variables })), dest, makedirs, 0o600);
  },
});

export const cacheFile = defineFunction({
  effect: 'reads',
  summary: 'Put a file on the target for the length of this run. Gives its path, or False where there is no such file.',
  args: { path, saltenv, source_hash, verify_ssl, use_etag },
  async run({ path, saltenv, source_hash, verify_ssl }, context) {
    if (isUrl(path)) {
      const source = await download(context, path, verify_ssl, false);
      return (await openSource(context, { source, source_hash, verify_ssl })).onHost();
    }
    const file = await locate(context, path, saltenv);
    if (!file || 'onHost' in file) return file?.onHost ?? false;
    const copy = posix.join(await context.host.temporaryFolder({ onDisk: true }), posix.basename(file.served.path));
    return put(context, contentOf(context, file), copy, false);
  },
});

export const hashFile = defineFunction({
  effect: 'reads',
  summary: "A file's digest by the setting `hash_type`, or an empty string where there is no such file.",
  args: { path, saltenv },
  async run({ path, saltenv }, context) {
    const file = await locate(context, path, saltenv);
    if (!file) return '';
    const type = HASH_ALGORITHMS.find((known) => known === context.settings.get('hash_type')) ?? 'sha256';
    const hsum = await ('served' in file
      ? context.files.hash(file.served, type)
      : context.host.hash(file.onHost, type));
    return { hsum, hash_type: type };
  },
});

export const statFile = defineFunction({
  effect: 'reads',
  summary: "A file's mode, or None where there is no such file.",
  args: {
    path,
    saltenv,
    octal: arg.flag('Give the permissions as text such as `0644`, not the whole mode as a number.', true),
  },
  async run({ path, saltenv, octal }, context) {
    const file = await locate(context, path, saltenv);
    if (!file) return null;
    return octal ? `0${file.mode.toString(8)}` : 0o100000 | file.mode;
  },
});
