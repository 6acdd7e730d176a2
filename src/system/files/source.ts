import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import { decodeText, encodeText } from '../../base/python/text.ts';
import type { Value } from '../../base/python/value.ts';
import { sourceOf } from '../../base/source.ts';
import { arg } from '../../engine/context/arg.ts';
import type { Context } from '../../engine/context/context.ts';
import { parseSaltUrl } from '../../engine/fileserver/address.ts';
import type { ServedFile } from '../../engine/fileserver/file-server.ts';
import { HostLostError } from '../../engine/host/host.ts';
import { download, redact } from './download.ts';
import { hostPayload, memoryPayload, once, servedPayload, type PayloadDigest, type Payload } from './payload.ts';
import { MissingKeyError, refuseUnsignedText, verifySignature, type SignatureRequest } from './signature.ts';
import { findDigest, parseDigest } from './source-hash.ts';
import { applyTemplate, type StateVariables, type TemplateRequest } from './template.ts';

/** The arguments that go with `source`. Their values fit `SourceRequest`. */
export const sourceArgs = {
  source_hash: arg.string('The hash of the source: HASH, TYPE=HASH, or the path or URL of a file of hashes.'),
  source_hash_name: arg.string('The name to look for in a file of hashes.'),
  skip_verify: arg.flag('Accept a download without checking its hash.'),
  verify_ssl: arg.flag('Check the certificate of an https server.', true),
  use_etag: arg.flag('Accept a download without a hash. qctl keeps no cache, so it downloads on every run.'),
  keep_source: arg.flag('Has no effect: qctl never keeps a copy of the source.', true),
  saltenv: arg.string('The environment of a salt:// source that names none.'),
};

export interface SourceRequest extends TemplateRequest, SignatureRequest {
  /** An address, or a list of which the first that exists is taken. An item may be `{address: hash}`. */
  readonly source: Value | undefined;
  /** Where the file is going, to find its line in a file of hashes. */
  readonly name?: string;
  readonly source_hash?: string;
  readonly source_hash_name?: string;
  readonly skip_verify?: boolean;
  readonly verify_ssl?: boolean;
  readonly use_etag?: boolean;
  readonly saltenv?: string;
}

export interface SourceFile extends Payload {
  /** The address that was chosen, without any password. */
  readonly address: string;
  /** The permissions of the original. A download has none. */
  readonly mode?: number;
}

interface FoundSource extends SourceFile {
  readonly served?: ServedFile;
}

export const isUrl = (address: string): boolean => /^https?:\/\//i.test(address);

async function findServed(
  { host, files }: Context,
  saltenv: string,
  path: string,
  address: string,
): Promise<FoundSource | undefined> {
  const served = await files.find(saltenv, path);
  return served && { address, mode: served.mode & 0o7777, served, ...servedPayload(host, files, served) };
}

/** A download is taken to exist, and is not started yet. */
async function find(context: Context, address: string, verifyTls?: boolean): Promise<FoundSource | undefined> {
  const { host } = context;
  const inRoots = parseSaltUrl(address, context.saltenv);
  if (inRoots) return findServed(context, inRoots.saltenv, inRoots.path, address);
  if (isUrl(address))
    return { ...hostPayload(host, () => download(context, address, verifyTls)), address: redact(address) };
  const local = address.replace(/^file:\/\//, '');
  if (/^[a-z][a-z\d+]*:\/\//i.test(local)) {
    throw new QctlError(`qctl cannot fetch ${redact(address)}`, {
      hint: 'A source is a salt://, http://, https:// or file:// address, or a path on the target.',
    });
  }
  const found = await host.stat(local, { follow: true });
  if (found?.kind === 'directory') throw new QctlError(`Local file source ${local} is a directory`);
  return found && { ...hostPayload(host, () => Promise.resolve(local)), address, mode: found.mode };
}

export class MissingSourceError extends QctlError {}

function notFound(address: string, context: Context): QctlError {
  const saltenv = parseSaltUrl(address, context.saltenv)?.saltenv;
  if (saltenv) return new MissingSourceError(`Source file ${address} not found in saltenv '${saltenv}'`);
  const hint = address.startsWith('/') || address.includes('://') ? undefined : `Did you mean salt://${address}?`;
  return new MissingSourceError(`Local file source ${address} does not exist`, { hint });
}

async function choose(context: Context, request: SourceRequest): Promise<{ found: FoundSource; hash?: string }> {
  const { source = null, source_hash, verify_ssl } = request;
  if (!Array.isArray(source)) {
    const found = await find(context, str(source), verify_ssl);
    if (!found) throw notFound(str(source), context);
    return { found, hash: source_hash };
  }
  const tried: string[] = [];
  let hint: string | undefined;
  for (const item of source) {
    const [address, hash] = item instanceof PyDict ? ([...item][0] ?? ['', null]) : [item, null];
    try {
      const found = await find(context, str(address), verify_ssl);
      if (source.length > 1 && isUrl(str(address))) await found?.onHost();
      if (found) return { found, hash: truthy(hash) ? str(hash) : source_hash };
      tried.push(str(address));
    } catch (error) {
      if (!(error instanceof QctlError) || error instanceof HostLostError) throw error;
      tried.push(error.message);
      hint ??= error.hint;
    }
  }
  throw new QctlError(`none of the specified sources were found: ${tried.join('; ')}`, { hint });
}

async function checkSignature(
  context: Context,
  request: Omit<SourceRequest, 'source'>,
  { name, file, signature }: { name: string; file: Payload; signature: string | true },
): Promise<Payload> {
  if (signature === true) return verifySignature(context.host, request, { name, file });
  const detached = await find(context, signature, request.verify_ssl);
  if (!detached) throw new MissingKeyError(`Detached signature file ${redact(signature)} not found`);
  return verifySignature(context.host, request, { name, file, detached });
}

/** What a dry run goes on with, where an earlier state may yet bring gpg, the key or the signature. */
const inDryRun =
  (excused: boolean, unverified: Payload) =>
  (error: unknown): Payload => {
    if (excused && error instanceof MissingKeyError) return unverified;
    throw error;
  };

/** The file, which can be compared at once, but written or handed to a program only once its `signature` holds. */
export function withSignature<File extends Payload>(
  context: Context,
  request: Omit<SourceRequest, 'source'>,
  name: string,
  file: File,
): File {
  const { signature } = request;
  if (!signature) return file;
  const onHost = once(async () => {
    if (signature === true) await refuseUnsignedText(context.host, name, file);
    await checkSignature(context, request, { name, file, signature }).catch(inDryRun(context.test, file));
    return file.onHost();
  });
  return { ...file, onHost, content: async () => ({ copyOf: await onHost() }) };
}

const namesFile = (hash: string): boolean => hash.startsWith('/') || hash.includes('://');

async function expectedDigest(
  context: Context,
  request: SourceRequest,
  address: string,
  hash: string,
): Promise<PayloadDigest> {
  if (!namesFile(hash)) return parseDigest(hash);
  const listing = await find(context, hash, request.verify_ssl);
  if (!listing) throw new QctlError(`Source hash file ${hash} not found`);
  const names = [request.source_hash_name, request.name, address.replace(/[?#].*/, '')];
  const { source_hash_sig: signature } = request;
  const trusted = signature
    ? await checkSignature(context, request, { name: listing.address, file: listing, signature }).catch(
        inDryRun(context.test && !request.template, listing),
      )
    : listing;
  const digest = findDigest(decodeText(await trusted.bytes()), names);
  if (!digest) throw new QctlError(`Source hash file ${listing.address} holds no hash`);
  return digest;
}

/** The file, which can be had only once it has matched its hash. As in Salt, a salt:// file is trusted as it is. */
async function verified(
  context: Context,
  request: SourceRequest,
  found: FoundSource,
  hash?: string,
): Promise<FoundSource> {
  const { address } = found;
  const hashIsSigned = request.source_hash_sig && hash && namesFile(hash) && !request.skip_verify;
  if (request.source_hash_sig && !hashIsSigned) {
    const message = `'source_hash_sig' is ignored, as no file of hashes is read for ${address}`;
    context.emit({ type: 'warning', diagnostic: { message, hint: "To verify the file itself, write 'signature'." } });
  }
  if ((found.served && !hashIsSigned) || request.skip_verify) return found;
  if (!hash) {
    if (!isUrl(address) || request.use_etag) return found;
    throw new QctlError(
      `Unable to verify upstream hash of source file ${address}, please set source_hash or set skip_verify to True`,
    );
  }
  const digest = await expectedDigest(context, request, address, hash);
  const check = async (): Promise<string> => {
    const actual = await found.hash(digest.algorithm);
    if (actual === digest.hex) return found.onHost();
    throw new QctlError(
      `Specified ${digest.algorithm} checksum for ${address} (${digest.hex}) does not match actual checksum (${actual})`,
      { hint: hash.includes('/') ? 'If the file of hashes lists several files, set source_hash_name.' : undefined },
    );
  };
  return { address, mode: found.mode, ...hostPayload(context.host, check, digest) };
}

async function rendered(
  context: Context,
  file: FoundSource,
  request: TemplateRequest,
  variables?: StateVariables,
): Promise<SourceFile> {
  if (!request.template) return file;
  const { address, mode, served } = file;
  const template = served ?? sourceOf(decodeText(await file.bytes()), address);
  const text = await applyTemplate(context, template, request, new Map(variables).set('source', address));
  return { address, mode, ...memoryPayload(context.host, served?.path ?? address, encodeText(text)) };
}

/** Finds what a state's `source` names, checked against its hash and rendered if it is a template. */
export async function openSource(
  outer: Context,
  request: SourceRequest,
  variables?: StateVariables,
): Promise<SourceFile> {
  const context = request.saltenv ? { ...outer, saltenv: request.saltenv } : outer;
  const { found, hash } = await choose(context, request);
  const file = await rendered(context, await verified(context, request, found, hash), request, variables);
  return withSignature(context, request, file.address, file);
}

/** Like `openSource` for a path from a listing of the roots, in which `?` and `%` mean nothing. */
export async function openServed(
  context: Context,
  saltenv: string,
  path: string,
  request: TemplateRequest,
  variables?: StateVariables,
): Promise<SourceFile> {
  const address = `salt://${path}`;
  const found = await findServed(context, saltenv, path, address);
  if (!found) throw notFound(address, { ...context, saltenv });
  return rendered(context, found, request, variables);
}
