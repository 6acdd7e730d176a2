import { QctlError } from '../base/diagnostics/diagnostic.ts';
import type { FileServer, ServedFile } from '../engine/fileserver/file-server.ts';
import { MAX_READ_BYTES } from '../engine/host/limits.ts';
import type { FileRequest } from '../protocol/from-worker/worker-messages.ts';
import type { CoordinatorLink, FilePiece } from './link.ts';

/** Templates are read again and again. Larger files are not worth their memory. */
export const MAX_CACHED_FILE_BYTES = 256 * 1024;

let streams = 0;

/** `salt://` as the coordinator serves it. Each question is asked once in a job. */
export function remoteFiles(link: CoordinatorLink, forTops?: true): FileServer {
  const known = new Map<string, Promise<unknown>>();

  function remembered<T>(question: object, learn: () => Promise<T>): Promise<T> {
    const key = JSON.stringify(question);
    if (!known.has(key)) known.set(key, learn());
    return known.get(key) as Promise<T>;
  }
  const ask = <T>(request: FileRequest): Promise<T> => remembered(request, () => link.ask<T>(request, forTops));

  async function* stream({ saltenv, path }: ServedFile): AsyncGenerator<Uint8Array> {
    const request = { type: 'read', saltenv, path, stream: streams++ } as const;
    let piece: FilePiece | undefined;
    try {
      while (!piece?.isLast) {
        piece = await link.ask<FilePiece>(request, forTops);
        if (piece.bytes.length > 0) yield piece.bytes;
      }
    } finally {
      if (piece && !piece.isLast) await link.ask({ type: 'close', stream: request.stream });
    }
  }

  async function readWhole(file: ServedFile): Promise<Buffer> {
    if (file.size > MAX_READ_BYTES) {
      throw new QctlError(`${file.source} has ${file.size} bytes, and at most ${MAX_READ_BYTES} can be read at once`);
    }
    const pieces: Uint8Array[] = [];
    for await (const piece of stream(file)) pieces.push(piece);
    return Buffer.concat(pieces);
  }

  return {
    environments: () => ask({ type: 'environments' }),
    describe: (saltenv) => ask({ type: 'describe', saltenv }),
    find: (saltenv, path) => ask({ type: 'find', saltenv, path }),
    list: (saltenv, path) => ask({ type: 'list', saltenv, path }),
    hash: ({ saltenv, path }, algorithm) => ask({ type: 'hash', saltenv, path, algorithm }),
    read: (file) => (file.size > MAX_CACHED_FILE_BYTES ? readWhole(file) : remembered(file, () => readWhole(file))),
    stream,
    forTops: () => remoteFiles(link, true),
  };
}
