import { once } from 'node:events';
import { PassThrough, type Writable } from 'node:stream';
import type { RunEvent } from '../context/events.ts';
import { QctlError } from '../diagnostics/diagnostic.ts';
import type { AgentChannel } from '../host/agent.ts';
import { readFrames, writeFrame, writeMessage, type Frame } from '../transport/frames.ts';
import { decodeJob, type CoordinatorMessage, type Job } from '../transport/job.ts';
import { MAX_JOB_BYTES, MAX_STDIN_FRAME_BYTES, STDIN_WINDOW_BYTES } from '../transport/limits.ts';
import type { FileRequest, WorkerMessage } from '../transport/worker-messages.ts';

/** A promise with the means to settle it. */
class Pending<T> {
  resolve!: (value: T) => void;
  reject!: (error: Error) => void;
  readonly promise = new Promise<T>((resolve, reject) => ([this.resolve, this.reject] = [resolve, reject]));
}

const LIMITS = {
  message: MAX_JOB_BYTES,
  stdout: MAX_JOB_BYTES,
  stderr: MAX_JOB_BYTES,
  piece: MAX_JOB_BYTES,
  'last-piece': MAX_JOB_BYTES,
};

/** The worker's end of the frames: its only way to files, to its target and to the user. */
export class CoordinatorLink {
  readonly #stop = new AbortController();
  readonly #answers: Pending<unknown>[] = [];
  readonly #streams = { stdout: new PassThrough(), stderr: new PassThrough() };
  readonly #exited = new Pending<number>();
  #room = STDIN_WINDOW_BYTES;
  #roomMade = new Pending<void>();
  #written = Promise.resolve();
  readonly #events: RunEvent[] = [];

  readonly stop = this.#stop.signal;
  readonly target: AgentChannel = {
    ...this.#streams,
    exited: this.#exited.promise,
    write: (bytes) => (this.#written = this.#written.then(() => this.toTarget(bytes))),
    end: () => void this.#written.then(() => this.send({ type: 'end-stdin' })),
  };

  constructor(private readonly output: Writable) {}

  /** An event leaves in the same turn, but behind a call to the target, which then works while the event is shown. */
  report(event: RunEvent): void {
    if (this.#events.push(event) === 1) process.nextTick(() => this.sendEvents());
  }

  send(message: WorkerMessage): void {
    this.sendEvents();
    void writeMessage(this.output, message);
  }

  sendEncoded(message: Buffer): void {
    this.sendEvents();
    void writeFrame(this.output, 'message', message);
  }

  /** A `read` is answered with the frame that holds the piece. */
  ask<Answer>(request: FileRequest): Promise<Answer> {
    const answer = new Pending<unknown>();
    this.#answers.push(answer);
    this.send({ type: 'file', request });
    return answer.promise as Promise<Answer>;
  }

  /** Resolves once the coordinator has hung up. */
  async listen(input: AsyncIterable<Uint8Array>, start: (job: Job) => void): Promise<void> {
    for await (const frame of readFrames(input, LIMITS)) {
      if (frame.kind === 'message') this.hear(JSON.parse(frame.payload.toString()) as CoordinatorMessage, start);
      else if (frame.kind === 'stdout' || frame.kind === 'stderr')
        await this.fromTarget(this.#streams[frame.kind], frame);
      else this.#answers.shift()?.resolve(frame);
    }
  }

  private sendEvents(): void {
    for (const event of this.#events.splice(0)) void writeMessage<WorkerMessage>(this.output, { type: 'event', event });
  }

  private hear(message: CoordinatorMessage, start: (job: Job) => void): void {
    switch (message.type) {
      case 'job':
        return start(decodeJob(message.job));
      case 'stop':
        return this.#stop.abort();
      case 'answer':
        if (message.error) return this.#answers.shift()?.reject(new QctlError(message.error.message, message.error));
        return this.#answers.shift()?.resolve(message.value);
      case 'drained':
        this.#room += message.bytes;
        return this.#roomMade.resolve();
      case 'target-exited':
        for (const stream of Object.values(this.#streams)) stream.end();
        return this.#exited.resolve(message.status);
    }
  }

  private async fromTarget(stream: PassThrough, { payload }: Frame): Promise<void> {
    // A reader that gives up destroys its stream with an error, which ends the wait as well.
    if (!stream.destroyed && !stream.write(payload)) await once(stream, 'drain').catch(() => undefined);
  }

  private async toTarget(bytes: Uint8Array): Promise<void> {
    for (let offset = 0; offset < bytes.length; offset += MAX_STDIN_FRAME_BYTES) {
      const slice = bytes.subarray(offset, offset + MAX_STDIN_FRAME_BYTES);
      while (this.#room < slice.length) await (this.#roomMade = new Pending()).promise;
      this.#room -= slice.length;
      await writeFrame(this.output, 'stdin', slice);
    }
  }
}
