import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { FileServer, ServedFile } from '../../engine/fileserver/file-server.ts';
import type { Content, FileInfo, HashAlgorithm, Host } from '../../engine/host/host.ts';

/** The largest file that is held in memory whole: a template, or a file that is edited or searched. */
export const MAX_TEXT_BYTES = 64 * 1024 * 1024;
/** Up to this size, two files are compared byte by byte. Larger ones are hashed where they lie. */
export const MAX_COMPARE_BYTES = 256 * 1024;

export interface PayloadDigest {
  readonly algorithm: HashAlgorithm;
  readonly hex: string;
}

/** The bytes that a file should hold, wherever they are now. Nothing is moved until it is asked for. */
export interface Payload {
  /** Known ahead, so that a download can be skipped. */
  readonly digest?: PayloadDigest;
  /** Even its size may cost a download. */
  readonly isRemote?: boolean;
  size(): Promise<number>;
  hash(algorithm: HashAlgorithm): Promise<string>;
  bytes(): Promise<Buffer>;
  /** For `host.write`. It streams, whatever the size. */
  content(): Promise<Content>;
  /** The path of a file on the host that holds the bytes. It may be the original, so leave it as it is. */
  onHost(): Promise<string>;
}

export function assertFitsInMemory(name: string, size: number): void {
  if (size <= MAX_TEXT_BYTES) return;
  throw new QctlError(`${name} is too large to handle as text (the limit is ${MAX_TEXT_BYTES / 2 ** 20} MiB)`, {
    hint: 'Copy it whole with file.managed and no template, or change it with cmd.run.',
  });
}

export function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}

async function copyToHost(host: Host, name: string, content: Content): Promise<string> {
  const copy = path.join(await host.temporaryFolder({ onDisk: true, forState: true }), path.basename(name) || 'file');
  await host.write(copy, content);
  return copy;
}

export function memoryPayload(host: Host, name: string, bytes: Buffer): Payload {
  return {
    size: () => Promise.resolve(bytes.length),
    hash: async (algorithm) => (await import('node:crypto')).createHash(algorithm).update(bytes).digest('hex'),
    bytes: () => Promise.resolve(bytes),
    content: () => Promise.resolve(bytes),
    onHost: once(() => copyToHost(host, name, bytes)),
  };
}

export function servedPayload(host: Host, files: FileServer, file: ServedFile): Payload {
  const bytes = async (): Promise<Buffer> => {
    assertFitsInMemory(`salt://${file.path}`, file.size);
    return files.read(file);
  };
  const content = async (): Promise<Content> => (file.size <= MAX_COMPARE_BYTES ? bytes() : files.stream(file));
  return {
    size: () => Promise.resolve(file.size),
    hash: (algorithm) => files.hash(file, algorithm),
    bytes,
    content,
    onHost: once(async () => copyToHost(host, file.path, await content())),
  };
}

/** A file on the host, which `locate` may first have to download. */
export function hostPayload(host: Host, locate: () => Promise<string>, digest?: PayloadDigest): Payload {
  const onHost = once(locate);
  const size = once(async () => (await host.stat(await onHost(), { follow: true }))?.size ?? 0);
  return {
    digest,
    isRemote: true,
    size,
    hash: async (algorithm) => (digest?.algorithm === algorithm ? digest.hex : host.hash(await onHost(), algorithm)),
    async bytes() {
      assertFitsInMemory(await onHost(), await size());
      return host.read(await onHost());
    },
    content: async () => ({ copyOf: await onHost() }),
    onHost,
  };
}

/** Whether the file that `found` describes already holds the payload. */
export async function holds(host: Host, file: string, found: FileInfo, payload: Payload): Promise<boolean> {
  if (payload.digest) return (await host.hash(file, payload.digest.algorithm)) === payload.digest.hex;
  if (found.size !== (await payload.size())) return false;
  if (found.size <= MAX_COMPARE_BYTES) {
    const [present, wanted] = await Promise.all([found.content ?? host.read(file), payload.bytes()]);
    return present.equals(wanted);
  }
  const [present, wanted] = await Promise.all([host.hash(file, 'sha256'), payload.hash('sha256')]);
  return present === wanted;
}
