import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { decodeSource, type Source } from '../../base/source.ts';
import type { Context } from '../context/context.ts';
import type { ServedFile } from '../fileserver/file-server.ts';

/** Bytes in one SLS file or template. */
export const MAX_TEMPLATE_BYTES = 64 * 1024 * 1024;

export function checkSize(bytes: number, file: string): void {
  if (bytes <= MAX_TEMPLATE_BYTES) return;
  throw new QctlError(`the file is too large to render: the limit is ${MAX_TEMPLATE_BYTES} bytes`, {
    location: { file },
    hint: 'Split it, or serve it without a template.',
  });
}

export function readBytes({ files }: Context, file: ServedFile): Promise<Buffer> {
  checkSize(file.size, file.source);
  return files.read(file);
}

const decodedFiles = (): Map<string, { bytes: Buffer; source: Source }> => new Map();

/** A file whose bytes have not changed gives the same Source again, so that it is parsed only once. */
export function sourceFor(context: Context, file: ServedFile, bytes: Buffer): Source {
  const decoded = context.memo.of(decodedFiles);
  const known = decoded.get(file.source);
  if (known?.bytes.equals(bytes)) return known.source;
  const source = decodeSource(bytes, file.source);
  decoded.set(file.source, { bytes, source });
  return source;
}

export async function readSource(context: Context, file: ServedFile): Promise<Source> {
  return sourceFor(context, file, await readBytes(context, file));
}
