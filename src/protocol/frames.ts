import type { Writable } from 'node:stream';
import { UntrustedError } from '../base/untrusted.ts';
import { ByteQueue } from './byte-queue.ts';

/**
 * A frame is one byte for its kind, four for its length, then the payload. A `message` is JSON. The others are opaque:
 * the target's three streams, and the pieces of a served file.
 */
const KINDS = ['message', 'stdin', 'stdout', 'stderr', 'piece', 'last-piece'] as const;
const HEADER_BYTES = 5;

export type FrameKind = (typeof KINDS)[number];

export interface Frame {
  readonly kind: FrameKind;
  readonly payload: Buffer;
}

/** The largest payload of each kind. A kind that is left out is refused. */
export type FrameLimits = Readonly<Partial<Record<FrameKind, number>>>;

export function encodeFrame(kind: FrameKind, payload: Uint8Array): Buffer {
  const frame = Buffer.allocUnsafe(HEADER_BYTES + payload.length);
  frame[0] = KINDS.indexOf(kind);
  frame.writeUInt32BE(payload.length, 1);
  frame.set(payload, HEADER_BYTES);
  return frame;
}

export function encodeMessage<Message>(message: Message): Buffer {
  return encodeFrame('message', Buffer.from(JSON.stringify(message)));
}

/** Resolves once the frame has left, or never can: a reader that is gone shows on its own output. */
export function sendFrame(output: Writable, frame: Buffer): Promise<void> {
  return new Promise((resolve) => output.write(frame, () => resolve()));
}

interface Header {
  readonly kind: FrameKind;
  readonly length: number;
}

function checkHeader(untrustedHeader: Buffer, limits: FrameLimits): Header {
  const kind = KINDS[untrustedHeader.readUInt8(0)];
  const length = untrustedHeader.readUInt32BE(1);
  const limit = kind && limits[kind];
  if (kind === undefined || limit === undefined) throw new UntrustedError('a frame is of an unknown kind');
  if (length > limit) throw new UntrustedError(`a frame has ${length} bytes, and the limit is ${limit}`);
  return { kind, length };
}

/** Holds one frame at a time, and refuses an oversized one by its header alone. */
export class FrameReader {
  readonly #queue = new ByteQueue();
  #header: Header | undefined;

  constructor(private readonly limits: FrameLimits) {}

  feed(chunk: Buffer): void {
    this.#queue.feed(chunk);
  }

  /** Nothing once all that was fed has been read. */
  next(): Frame | undefined {
    if (!this.#header) {
      const untrustedHeader = this.#queue.take(HEADER_BYTES);
      if (!untrustedHeader) return undefined;
      this.#header = checkHeader(untrustedHeader, this.limits);
    }
    const { kind, length } = this.#header;
    const payload = this.#queue.take(length);
    if (!payload) return undefined;
    this.#header = undefined;
    return { kind, payload };
  }

  end(): void {
    if (this.#header || this.#queue.inMidPiece) throw new UntrustedError('the last frame is cut short');
  }
}
