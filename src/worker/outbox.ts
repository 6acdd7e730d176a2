import type { Writable } from 'node:stream';
import type { TargetEvent } from '../engine/context/events.ts';
import { encodeFrame, encodeMessage } from '../protocol/frames.ts';
import type { WorkerMessage } from '../protocol/from-worker/worker-messages.ts';
import { MAX_STDIN_FRAME_BYTES, STDIN_WINDOW_BYTES } from '../protocol/limits.ts';

/** The events of states that change nothing are gathered for this long, so that dom0 is free to relay their calls. */
export const EVENT_BATCH_MS = 20;

const isQuiet = (event: TargetEvent): boolean =>
  event.type === 'state-started' ||
  (event.type === 'state-ended' && event.state.result === true && !event.state.changed);

/** All that a worker sends. What is posted in one go leaves in one write, and wakes the coordinator once. */
export class Outbox {
  readonly #frames: Buffer[] = [];
  readonly #events: TargetEvent[] = [];
  /** What waits for the target to have room. `undefined` is the end of its input. */
  readonly #forTarget: (Buffer | undefined)[] = [];
  #room = STDIN_WINDOW_BYTES;
  #batchTimer: NodeJS.Timeout | undefined;

  constructor(private readonly output: Writable) {}

  report(event: TargetEvent): void {
    this.#events.push(event);
    if (isQuiet(event)) this.#batchTimer ??= setTimeout(() => this.#postEvents(), EVENT_BATCH_MS);
    else this.#postEvents();
  }

  send(frame: Buffer): void {
    this.#postEvents();
    this.#post(frame);
  }

  /** Before anything may change, dom0 hears which state is running: its account of a broken run relies on that. */
  toTarget(bytes: Buffer, isHarmless: boolean): void {
    if (!isHarmless) this.#postEvents();
    for (let offset = 0; offset < bytes.length; offset += MAX_STDIN_FRAME_BYTES) {
      this.#forTarget.push(bytes.subarray(offset, offset + MAX_STDIN_FRAME_BYTES));
    }
    this.makeRoom(0);
  }

  endTarget(): void {
    this.#forTarget.push(undefined);
    this.makeRoom(0);
  }

  /** The target has read this many more bytes. */
  makeRoom(bytes: number): void {
    this.#room += bytes;
    while (this.#forTarget.length > 0 && (this.#forTarget[0]?.length ?? 0) <= this.#room) {
      const slice = this.#forTarget.shift();
      this.#room -= slice?.length ?? 0;
      this.#post(slice ? encodeFrame('stdin', slice) : encodeMessage<WorkerMessage>({ type: 'end-stdin' }));
    }
  }

  #postEvents(): void {
    clearTimeout(this.#batchTimer);
    this.#batchTimer = undefined;
    this.#events.splice(0).forEach((event) => this.#post(encodeMessage<WorkerMessage>({ type: 'event', event })));
  }

  #post(frame: Buffer): void {
    if (this.#frames.push(frame) === 1) void Promise.resolve().then(this.#write);
  }

  readonly #write = (): void => {
    const frames = this.#frames.splice(0);
    this.output.write(frames.length === 1 ? frames[0] : Buffer.concat(frames));
  };
}
