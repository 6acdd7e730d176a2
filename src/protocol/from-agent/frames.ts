import { parseUntrustedJson, UntrustedError, type Untrusted } from '../../base/untrusted.ts';
import { PIECE_BYTES } from '../../engine/host/limits.ts';
import { ByteQueue } from '../byte-queue.ts';
import { HEADER_LIMITS, MAX_HEADER_BYTES, MAX_NOISE_BYTES } from './limits.ts';

export const GREETING = Buffer.from('\n\0qctl-agent\0');
const LENGTHS_BYTES = 8;

export interface Frame {
  readonly header: Untrusted;
  readonly body: Buffer;
}

/** Two big-endian 32-bit lengths, a JSON header and a body. */
export function encodeFrame(header: object, body?: Uint8Array): Buffer {
  const text = JSON.stringify(header);
  const headerLength = Buffer.byteLength(text);
  const frame = Buffer.allocUnsafe(LENGTHS_BYTES + headerLength + (body?.length ?? 0));
  frame.writeUInt32BE(headerLength);
  frame.writeUInt32BE(body?.length ?? 0, 4);
  frame.write(text, LENGTHS_BYTES);
  if (body) frame.set(body, LENGTHS_BYTES + headerLength);
  return frame;
}

interface Lengths {
  readonly header: number;
  readonly body: number;
}

function checkLengths(untrustedLengths: Buffer): Lengths {
  const header = untrustedLengths.readUInt32BE(0);
  const body = untrustedLengths.readUInt32BE(4);
  if (header > 0 && header <= MAX_HEADER_BYTES && body <= PIECE_BYTES) return { header, body };
  throw new UntrustedError(`a frame claims an impossible size (${header} and ${body} bytes)`);
}

/** Cuts what a qube sends into frames. It holds one frame at most, and refuses one that is too long before it comes. */
export class FrameReader {
  greeted = false;
  readonly #queue = new ByteQueue();
  #noise = 0;
  #lastNoise = Buffer.alloc(0);
  #lengths: Lengths | undefined;

  get inMidFrame(): boolean {
    return this.#queue.inMidPiece || this.#lengths !== undefined;
  }

  feed(untrustedBytes: Buffer): void {
    this.#queue.feed(this.greeted ? untrustedBytes : this.#afterGreeting(untrustedBytes));
  }

  /** Nothing once all that was fed has been read. */
  next(): Frame | undefined {
    if (!this.#lengths) {
      const untrustedLengths = this.#queue.take(LENGTHS_BYTES);
      if (!untrustedLengths) return undefined;
      this.#lengths = checkLengths(untrustedLengths);
    }
    const { header, body } = this.#lengths;
    const whole = this.#queue.take(header + body);
    if (!whole) return undefined;
    this.#lengths = undefined;
    return {
      header: parseUntrustedJson(whole.subarray(0, header), HEADER_LIMITS, 'a frame'),
      body: whole.subarray(header),
    };
  }

  #afterGreeting(bytes: Buffer): Buffer {
    const seen = Buffer.concat([this.#lastNoise, bytes]);
    const at = seen.indexOf(GREETING);
    this.#noise += at < 0 ? bytes.length : at - this.#lastNoise.length;
    if (this.#noise > MAX_NOISE_BYTES)
      throw new UntrustedError(`more than ${MAX_NOISE_BYTES} bytes came before the greeting`);
    this.#lastNoise = seen.subarray(-GREETING.length);
    this.greeted = at >= 0;
    return seen.subarray(this.greeted ? at + GREETING.length : seen.length);
  }
}
