import { Readable, type Writable } from 'node:stream';
import { now } from '../base/async/clock.ts';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import type { TargetEvent } from '../engine/context/events.ts';
import { encodeFrame, encodeMessage, FrameReader, type Frame } from '../protocol/frames.ts';
import type { FileRequest, WorkerMessage } from '../protocol/from-worker/worker-messages.ts';
import { decodeJob, type CoordinatorMessage, type Job } from '../protocol/job.ts';
import { COORDINATOR_HEARTBEAT_MS, MAX_JOB_BYTES } from '../protocol/limits.ts';
import type { AgentChannel } from './host/agent-host.ts';
import { Outbox } from './outbox.ts';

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

/** The agent's connection takes each chunk as it is pushed, so nothing piles up in such a stream. */
const pushedStream = (): Readable => new Readable({ read: () => undefined });

/** The worker's end of the frames: its only way to files, to its target and to the user. */
export class CoordinatorLink {
  readonly #stop = new AbortController();
  readonly #answers: Pending<unknown>[] = [];
  readonly #streams = { stdout: pushedStream(), stderr: pushedStream() };
  readonly #exited = new Pending<number>();
  readonly #outbox: Outbox;
  #lastHeard = now();

  readonly stop = this.#stop.signal;
  readonly target: AgentChannel = {
    ...this.#streams,
    exited: this.#exited.promise,
    write: (bytes, { isHarmless }) => this.#outbox.toTarget(bytes, isHarmless),
    end: () => this.#outbox.endTarget(),
    isRelayed: () => now() - this.#lastHeard < 2 * COORDINATOR_HEARTBEAT_MS,
  };

  constructor(output: Writable) {
    this.#outbox = new Outbox(output);
  }

  report(event: TargetEvent): void {
    this.#outbox.report(event);
  }

  sendResult(message: Buffer): void {
    this.#outbox.send(encodeFrame('message', message));
  }

  /** A `read` is answered with the frame that holds the piece. */
  ask<Answer>(request: FileRequest): Promise<Answer> {
    const answer = new Pending<unknown>();
    this.#answers.push(answer);
    this.#outbox.send(encodeMessage<WorkerMessage>({ type: 'file', request }));
    return answer.promise as Promise<Answer>;
  }

  listen(input: Readable, start: (job: Job) => void): void {
    const reader = new FrameReader(LIMITS);
    input.on('data', (chunk: Buffer) => {
      this.#lastHeard = now();
      reader.feed(chunk);
      for (let frame; (frame = reader.next());) this.receive(frame, start);
    });
  }

  private receive(frame: Frame, start: (job: Job) => void): void {
    const { kind, payload } = frame;
    if (kind === 'message') this.hear(JSON.parse(payload.toString()) as CoordinatorMessage, start);
    else if (kind !== 'stdout' && kind !== 'stderr') this.#answers.shift()?.resolve(frame);
    else if (!this.#streams[kind].destroyed) this.#streams[kind].push(payload);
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
        return this.#outbox.makeRoom(message.bytes);
      case 'target-exited':
        for (const stream of Object.values(this.#streams)) stream.push(null);
        return this.#exited.resolve(message.status);
    }
  }
}
