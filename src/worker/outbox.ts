import type { Writable } from 'node:stream';
import { encodeFrame } from '../protocol/frames.ts';
import type { WorkerMessage } from '../protocol/from-worker/worker-messages.ts';
import { MAX_STDIN_FRAME_BYTES, STDIN_WINDOW_BYTES } from '../protocol/limits.ts';

/** A worker's bytes for its target. They wait here until the target has room, as dom0 holds only so many. */
export class Outbox {
  /** `undefined` is the end of the target's input. */
  readonly #waiting: (Buffer | undefined)[] = [];
  #room = STDIN_WINDOW_BYTES;

  constructor(private readonly output: Writable) {}

  write(bytes: Buffer): void {
    for (let offset = 0; offset < bytes.length; offset += MAX_STDIN_FRAME_BYTES) {
      this.#waiting.push(bytes.subarray(offset, offset + MAX_STDIN_FRAME_BYTES));
    }
    this.makeRoom(0);
  }

  end(): void {
    this.#waiting.push(undefined);
    this.makeRoom(0);
  }

  /** The target has read this many more bytes. */
  makeRoom(bytes: number): void {
    this.#room += bytes;
    while (this.#waiting.length > 0 && (this.#waiting[0]?.length ?? 0) <= this.#room) {
      const slice = this.#waiting.shift();
      this.#room -= slice?.length ?? 0;
      this.output.write(encodeFrame<WorkerMessage>({ type: slice ? 'stdin' : 'end-stdin' }, slice));
    }
  }
}
