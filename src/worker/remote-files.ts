import { QctlError } from '../base/diagnostics/diagnostic.ts';
import type { FileServer, ServedFile } from '../engine/fileserver/file-server.ts';
import { remembering } from '../engine/fileserver/remembering.ts';
import { MAX_READ_BYTES } from '../engine/host/limits.ts';
import type { FileRequest } from '../protocol/from-worker/worker-messages.ts';
import type { CoordinatorLink, FilePiece } from './link.ts';

let streams = 0;

/** `salt://` as the coordinator serves it. Each question is asked once in a job. */
export function remoteFiles(link: CoordinatorLink, forTops?: true): FileServer {
  const ask = <T>(request: FileRequest): Promise<T> => link.ask<T>(request, forTops);

  async function* stream({ saltenv, path }: ServedFile): AsyncGenerator<Uint8Array> {
    const request = { type: 'read', saltenv, path, stream: streams++ } as const;
    let piece: FilePiece | undefined;
    try {
      while (!piece?.isLast) {
        piece = await ask<FilePiece>(request);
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

  return remembering({
    environments: () => ask({ type: 'environments' }),
    describe: (saltenv) => ask({ type: 'describe', saltenv }),
    find: (saltenv, path) => ask({ type: 'find', saltenv, path }),
    list: (saltenv, path) => ask({ type: 'list', saltenv, path }),
    hash: ({ saltenv, path }, algorithm) => ask({ type: 'hash', saltenv, path, algorithm }),
    read: readWhole,
    stream,
    forTops: () => remoteFiles(link, true),
  });
}
