import { Readable, type Writable } from 'node:stream';
import { deferred, type Deferred } from '../base/async/deferred.ts';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import type { TargetEvent } from '../engine/context/events.ts';
import { encodeFrame, FrameReader } from '../protocol/frames.ts';
import type { FileRequest, WorkerMessage } from '../protocol/from-worker/worker-messages.ts';
import { decodeJob, type CoordinatorMessage, type Job } from '../protocol/job.ts';
import { COORDINATOR_HEARTBEAT_MS, MAX_JOB_BYTES } from '../protocol/limits.ts';
import type { AgentChannel } from './host/agent-host.ts';
import { Outbox } from './outbox.ts';

export interface FilePiece {
  readonly bytes: Buffer;
  readonly isLast: boolean;
}

/** The agent's connection takes each chunk as it is pushed, so nothing piles up in such a stream. */
const pushedStream = (): Readable => new Readable({ read: () => undefined });

/** The worker's end of the frames: its only way to files, to its target and to the user. */
export class CoordinatorLink {
  readonly #stop = new AbortController();
  readonly #answers: Deferred<unknown>[] = [];
  readonly #streams = { stdout: pushedStream(), stderr: pushedStream() };
  readonly #exited = deferred<number>();
  readonly #outbox: Outbox;
  #lastHeard = performance.now();

  readonly stop = this.#stop.signal;
  readonly target: AgentChannel = {
    ...this.#streams,
    exited: this.#exited.promise,
    write: (bytes) => this.#outbox.write(bytes),
    end: () => this.#outbox.end(),
    isRelayed: () => performance.now() - this.#lastHeard < 2 * COORDINATOR_HEARTBEAT_MS,
  };

  constructor(private readonly output: Writable) {
    this.#outbox = new Outbox(output);
  }

  report(event: TargetEvent): void {
    this.output.write(encodeFrame<WorkerMessage>({ type: 'event', event }));
  }

  sendResult(frame: Buffer): void {
    this.output.write(frame);
  }

  /** A `read` is answered with a `FilePiece`. */
  ask<Answer>(request: FileRequest, forTops?: boolean): Promise<Answer> {
    const answer = deferred<unknown>();
    this.#answers.push(answer);
    this.output.write(encodeFrame<WorkerMessage>({ type: 'file', request, forTops }));
    return answer.promise as Promise<Answer>;
  }

  listen(input: Readable, start: (job: Job) => void): void {
    const reader = new FrameReader({ header: MAX_JOB_BYTES, body: MAX_JOB_BYTES });
    input.on('data', (chunk: Buffer) => {
      this.#lastHeard = performance.now();
      // The coordinator wrote the headers, and a worker trusts it.
      for (const { untrustedHeader, body } of reader.read(chunk))
        this.hear(JSON.parse(untrustedHeader.toString()) as CoordinatorMessage, body, start);
    });
  }

  private hear(message: CoordinatorMessage, body: Buffer, start: (job: Job) => void): void {
    switch (message.type) {
      case 'job':
        return start(decodeJob(message.job));
      case 'stop':
        return this.#stop.abort();
      case 'answer':
        if (message.error) return this.#answers.shift()?.reject(new QctlError(message.error.message, message.error));
        return this.#answers.shift()?.resolve(message.value);
      case 'piece':
        return this.#answers.shift()?.resolve({ bytes: body, isLast: message.isLast } satisfies FilePiece);
      case 'stdout':
      case 'stderr':
        return void (this.#streams[message.type].destroyed || this.#streams[message.type].push(body));
      case 'drained':
        return this.#outbox.makeRoom(message.bytes);
      case 'target-exited':
        for (const stream of Object.values(this.#streams)) stream.push(null);
        return this.#exited.resolve(message.status);
    }
  }
}
