import { finished, type Readable, type Writable } from 'node:stream';
import { UntrustedError } from '../../base/untrusted.ts';
import { encodeFrame } from '../frames.ts';
import type { CoordinatorMessage } from '../job.ts';
import { STDIN_WINDOW_BYTES, STDIN_WINDOW_FRAMES } from '../limits.ts';
import type { Program } from './program.ts';

/** Carries bytes between a worker and its target, and never looks at them. */
export class Relay {
  /** Bytes for the target that the worker has not been told have left. */
  #owed = 0;
  #drained = 0;
  #waitingFrames = 0;

  constructor(
    private readonly target: Program,
    private readonly worker: Writable,
  ) {
    const passed = Promise.all([this.pass('stdout', target.stdout), this.pass('stderr', target.stderr)]);
    void passed.then(async () => this.tell({ type: 'target-exited', status: await target.exited }));
  }

  /** Never waits, so that a target that stops reading cannot hold up its worker's result. */
  toTarget(bytes: Uint8Array): void {
    this.#owed += bytes.length;
    if (this.#owed > STDIN_WINDOW_BYTES || ++this.#waitingFrames > STDIN_WINDOW_FRAMES)
      throw new UntrustedError('more bytes came than the target has room for');
    if (bytes.length === 0) throw new UntrustedError('a frame for the target is empty');
    // A small buffer is part of a larger one, all of which it would keep alive while it waits.
    const { length } = bytes;
    this.target.stdin.write(new Uint8Array(bytes), () => this.acknowledge(length));
  }

  private acknowledge(count: number): void {
    this.#waitingFrames--;
    this.#drained += count;
    if (this.#drained < STDIN_WINDOW_BYTES / 4) return;
    const bytes = this.#drained;
    this.#drained = 0;
    this.#owed -= bytes;
    this.tell({ type: 'drained', bytes });
  }

  /** A target that floods is slowed to its worker's pace. Resolves once the output has ended. */
  private pass(type: 'stdout' | 'stderr', output: Readable): Promise<void> {
    const resume = (): void => void output.resume();
    output.on('data', (chunk: Buffer) => {
      // What comes for a worker that is gone is dropped, so that the target can end.
      if (this.worker.writable && !this.tell({ type }, chunk)) output.pause();
    });
    this.worker.on('drain', resume).on('close', resume);
    return new Promise((resolve) => finished(output, () => resolve()));
  }

  private tell(message: CoordinatorMessage, body?: Buffer): boolean {
    return this.worker.write(encodeFrame(message, body));
  }
}
