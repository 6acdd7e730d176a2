import type { Readable, Writable } from 'node:stream';
import { UntrustedError } from '../diagnostics/untrusted.ts';
import { writeFrame, writeMessage } from './frames.ts';
import type { CoordinatorMessage } from './job.ts';
import { STDIN_WINDOW_BYTES, STDIN_WINDOW_FRAMES } from './limits.ts';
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
    const passed = Promise.allSettled([this.pass('stdout', target.stdout), this.pass('stderr', target.stderr)]);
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
    this.target.stdin.write(new Uint8Array(bytes), () => void this.acknowledge(length));
  }

  private async acknowledge(count: number): Promise<void> {
    this.#waitingFrames--;
    this.#drained += count;
    if (this.#drained < STDIN_WINDOW_BYTES / 4) return;
    const bytes = this.#drained;
    this.#drained = 0;
    this.#owed -= bytes;
    await this.tell({ type: 'drained', bytes });
  }

  /** One chunk is in flight at a time, so a target that floods is slowed to its worker's pace. */
  private async pass(kind: 'stdout' | 'stderr', output: Readable): Promise<void> {
    for await (const chunk of output as AsyncIterable<Buffer>) await writeFrame(this.worker, kind, chunk);
  }

  private tell(message: CoordinatorMessage): Promise<void> {
    return writeMessage(this.worker, message);
  }
}
