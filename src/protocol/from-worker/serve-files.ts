import type { Writable } from 'node:stream';
import { diagnosticsOf, QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { FileServer, ServedFile } from '../../engine/fileserver/file-server.ts';
import { encodeFrame } from '../frames.ts';
import type { CoordinatorMessage } from '../job.ts';
import { MAX_OPEN_FILES } from '../limits.ts';
import type { FileRequest } from './worker-messages.ts';

type Address = Pick<ServedFile, 'saltenv' | 'path'>;

/** A file that is being sent. It is read one piece ahead, so that the last piece is known as such. */
interface OpenFile {
  readonly pieces: AsyncIterator<Uint8Array, void>;
  ahead: IteratorResult<Uint8Array, void>;
}

/** Answers one worker's requests. A worker names a file only by its `salt://` address, never by where it lies. */
export class FileService {
  readonly #open = new Map<number, OpenFile>();

  constructor(
    private readonly files: FileServer,
    private readonly worker: Writable,
  ) {}

  async answer(request: FileRequest, forTops = false): Promise<void> {
    const files = (forTops && this.files.forTops?.()) || this.files;
    try {
      if (request.type === 'read') await this.sendPiece(files, request.stream, request);
      else await this.tell({ type: 'answer', value: await this.lookUp(files, request) });
    } catch (thrown) {
      const { message = '', hint } = diagnosticsOf(thrown)[0] ?? {};
      await this.tell({ type: 'answer', error: { message, hint } });
    }
  }

  async closeAll(): Promise<void> {
    await Promise.allSettled([...this.#open.keys()].map((stream) => this.close(stream)));
  }

  /** Resolves once the frame has left, or never can: a worker that is gone shows on its own output. */
  private tell(message: CoordinatorMessage, body?: Uint8Array): Promise<void> {
    return new Promise((resolve) => this.worker.write(encodeFrame(message, body), () => resolve()));
  }

  private async lookUp(files: FileServer, request: Exclude<FileRequest, { type: 'read' }>): Promise<unknown> {
    switch (request.type) {
      case 'environments':
        return files.environments();
      case 'describe':
        return files.describe(request.saltenv);
      case 'find':
        return files.find(request.saltenv, request.path);
      case 'list':
        return files.list(request.saltenv, request.path);
      case 'hash':
        return files.hash(await this.find(files, request), request.algorithm);
      case 'close':
        return this.close(request.stream);
    }
  }

  private async find(files: FileServer, { saltenv, path }: Address): Promise<ServedFile> {
    const file = await files.find(saltenv, path);
    if (!file) throw new QctlError(`salt://${path} is not in the environment '${saltenv}'`);
    return file;
  }

  private async open(files: FileServer, address: Address): Promise<OpenFile> {
    if (this.#open.size >= MAX_OPEN_FILES) throw new QctlError(`more than ${MAX_OPEN_FILES} files are open at once`);
    const content = files.stream(await this.find(files, address)) as AsyncIterable<Uint8Array, void>;
    const pieces = content[Symbol.asyncIterator]();
    return { pieces, ahead: await pieces.next() };
  }

  private async sendPiece(files: FileServer, stream: number, address: Address): Promise<void> {
    const file = this.#open.get(stream) ?? (await this.open(files, address));
    this.#open.delete(stream);
    const piece = file.ahead.value ?? new Uint8Array();
    file.ahead = await file.pieces.next();
    if (!file.ahead.done) this.#open.set(stream, file);
    await this.tell({ type: 'piece', isLast: file.ahead.done === true }, piece);
  }

  private async close(stream: number): Promise<void> {
    const file = this.#open.get(stream);
    this.#open.delete(stream);
    await file?.pieces.return?.();
  }
}
