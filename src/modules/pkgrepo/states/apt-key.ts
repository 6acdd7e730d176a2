import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Context } from '../../../engine/context/context.ts';
import type { Host } from '../../../engine/host/host.ts';
import { writeConfig } from '../../../system/config-file.ts';
import { isUrl } from '../../../system/files/source.ts';
import { openUnhashed } from '../../../system/sources.ts';
import { flags, operand, runChecked, runTool } from '../../../system/tool.ts';
import type { AptSource } from '../apt-sources.ts';
import type { RepoArgs } from './args.ts';

const ARMOURED = /-----BEGIN PGP PUBLIC KEY BLOCK-----([^]*?)-----END/g;

/** apt tells the two forms of a key by the suffix of its file. */
function inFormOf(file: string, key: Uint8Array): Buffer {
  const blocks = Array.from(Buffer.from(key).toString('latin1').matchAll(ARMOURED), ([, body = '']) => body);
  if (blocks.length === 0 && (key[0] ?? 0) < 0x80) throw new QctlError('the key is not an OpenPGP public key');
  if (blocks.length === 0 && file.endsWith('.asc'))
    throw new QctlError(`the key is binary, so ${file} must end in .gpg`);
  if (blocks.length === 0 || file.endsWith('.asc')) return Buffer.from(key);
  const decode = (body: string): Buffer => Buffer.from(body.replace(/^\s*(\S+: .*|=.{4})\s*$/gm, ''), 'base64');
  return Buffer.concat(blocks.map(decode));
}

function keyFile({ options, uri }: AptSource, { aptkey }: RepoArgs): string {
  const signedBy = options.get('signed-by');
  if (signedBy?.startsWith('/')) return signedBy;
  if (!aptkey) throw new QctlError('with aptkey: False, the source needs signed-by to say where its key goes');
  const place = uri.replace(/^[\w+-]+:\/*([^/]*@)?|\/+$/g, '');
  return `/etc/apt/trusted.gpg.d/${place.replace(/\W+/g, '-')}.gpg`;
}

async function fromKeyserver(host: Host, server: string, ids: readonly string[], file: string): Promise<Buffer> {
  const home = await host.temporaryFolder();
  const gpg = ['gpg', '--batch', '--homedir', home];
  try {
    await runChecked(host, [...gpg, '--keyserver', server, '--recv-keys', ...ids.map((id) => operand('key id', id))]);
    await runChecked(host, [...gpg, ...flags({ '--armor': file.endsWith('.asc') }), '-o', `${home}/key`, '--export']);
  } finally {
    await runTool(host, ['gpgconf', '--homedir', home, '--kill', 'all']);
  }
  return host.read(`${home}/key`);
}

async function holdsKeys(host: Host, file: string, ids: readonly string[]): Promise<boolean> {
  const argv = ['gpg', '--batch', '--homedir', await host.temporaryFolder(), '--with-colons', '--show-keys', file];
  const { stdout } = await runTool(host, argv);
  return ids.every((id) => stdout.includes(`${id.replace(/^0x|\s/g, '').toUpperCase()}:`));
}

/** The key file to write, if any. A key on the network is fetched only when it is missing or the source changes. */
export async function planKey(
  context: Context,
  given: RepoArgs,
  source: AptSource,
  sourceChanges: boolean,
): Promise<{ file: string; write: () => Promise<void> } | undefined> {
  const { host } = context;
  const { key_url, key_text, keyid, keyserver } = given;
  const ways = [key_url, key_text, keyid ?? keyserver].filter((way) => way !== undefined);
  if (ways.length === 0) return undefined;
  if (ways.length > 1) throw new QctlError('give only one of key_url, key_text and keyid');
  if (key_url?.startsWith('http:') && !given.allow_insecure_key) {
    throw new QctlError('key_url uses plain http, and allow_insecure_key is False');
  }
  const file = keyFile(source, given);
  const exists = (await host.stat(file, { follow: true })) !== undefined;
  if (keyid ?? keyserver) {
    if (!keyid || !keyserver) throw new QctlError('keyid and keyserver must be given together');
    if (exists && (await holdsKeys(host, file, keyid))) return undefined;
    return { file, write: async () => writeConfig(host, file, await fromKeyserver(host, keyserver, keyid, file)) };
  }
  const fetch = async (): Promise<Buffer> =>
    inFormOf(file, key_url ? await (await openUnhashed(context, key_url)).bytes() : Buffer.from(key_text ?? ''));
  if (exists && (isUrl(key_url ?? '') ? !sourceChanges : (await fetch()).equals(await host.read(file))))
    return undefined;
  return { file, write: async () => writeConfig(host, file, await fetch()) };
}
