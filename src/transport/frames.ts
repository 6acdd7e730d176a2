import type { Writable } from 'node:stream';
import { UntrustedError } from '../diagnostics/untrusted.ts';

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
  const header = Buffer.alloc(HEADER_BYTES, KINDS.indexOf(kind));
  header.writeUInt32BE(payload.length, 1);
  return Buffer.concat([header, payload]);
}

/** Resolves once the frame has left, or never can: a reader that is gone shows on its own output. */
export function writeFrame(output: Writable, kind: FrameKind, payload: Uint8Array): Promise<void> {
  // Frames of one turn leave together: one state's end, the next one's start and its first call wake the reader once.
  output.cork();
  process.nextTick(() => output.uncork());
  return new Promise((resolve) => output.write(encodeFrame(kind, payload), () => resolve()));
}

export function writeMessage<Message>(output: Writable, message: Message): Promise<void> {
  return writeFrame(output, 'message', Buffer.from(JSON.stringify(message)));
}

function parseHeader(header: Buffer, limits: FrameLimits): { kind: FrameKind; length: number } {
  const [kind, length] = [KINDS[header.readUInt8(0)], header.readUInt32BE(1)];
  const limit = kind && limits[kind];
  if (kind === undefined || limit === undefined) throw new UntrustedError('a frame is of an unknown kind');
  if (length > limit) throw new UntrustedError(`a frame has ${length} bytes, and the limit is ${limit}`);
  return { kind, length };
}

/** Holds one frame at a time, however the input is cut, and refuses an oversized one by its header alone. */
export async function* readFrames(input: AsyncIterable<Uint8Array>, limits: FrameLimits): AsyncGenerator<Frame> {
  let kind: FrameKind | undefined;
  let [buffer, filled] = [Buffer.allocUnsafe(HEADER_BYTES), 0];
  for await (const chunk of input) {
    for (let offset = 0; offset < chunk.length || filled === buffer.length;) {
      const taken = chunk.subarray(offset, offset + buffer.length - filled);
      buffer.set(taken, filled);
      offset += taken.length;
      filled += taken.length;
      if (filled < buffer.length) break;
      if (kind) yield { kind, payload: buffer };
      const next = kind ? { kind: undefined, length: HEADER_BYTES } : parseHeader(buffer, limits);
      [kind, buffer, filled] = [next.kind, Buffer.allocUnsafe(next.length), 0];
    }
  }
  if (kind || filled > 0) throw new UntrustedError('the last frame is cut short');
}
