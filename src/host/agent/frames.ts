import { parseUntrustedJson, UntrustedError, type Untrusted } from '../../diagnostics/untrusted.ts';
import { PIECE_BYTES } from '../limits.ts';
import { HEADER_LIMITS, MAX_HEADER_BYTES, MAX_NOISE_BYTES } from './limits.ts';

export const GREETING = Buffer.from('\n\0qctl-agent\0');
const LENGTHS_BYTES = 8;

export interface Frame {
  readonly header: Untrusted;
  readonly body: Buffer;
}

/** Two big-endian 32-bit lengths, a JSON header and a body. */
export function encodeFrame(header: object, body: Uint8Array = new Uint8Array()): Buffer {
  const text = Buffer.from(JSON.stringify(header));
  const lengths = Buffer.alloc(LENGTHS_BYTES);
  lengths.writeUInt32BE(text.length);
  lengths.writeUInt32BE(body.length, 4);
  return Buffer.concat([lengths, text, body]);
}

/** Cuts what a qube sends into frames. It holds one frame at most, and refuses one that is too long before it comes. */
export class FrameReader {
  greeted = false;
  #noise = 0;
  #held = Buffer.alloc(0);
  #filled = 0;
  #headerLength: number | undefined;

  get inMidFrame(): boolean {
    return this.greeted && (this.#filled > 0 || this.#headerLength !== undefined);
  }

  *read(untrustedBytes: Uint8Array): Generator<Frame> {
    let left = this.greeted ? untrustedBytes : this.#afterGreeting(untrustedBytes);
    while (left.length > 0) {
      const taken = left.subarray(0, this.#held.length - this.#filled);
      this.#held.set(taken, this.#filled);
      this.#filled += taken.length;
      left = left.subarray(taken.length);
      if (this.#filled < this.#held.length) return;
      const [whole, headerLength] = [this.#held, this.#headerLength];
      if (headerLength === undefined) {
        this.#expectFrame(whole.readUInt32BE(0), whole.readUInt32BE(4));
        continue;
      }
      this.#expect(LENGTHS_BYTES);
      const header = parseUntrustedJson(whole.subarray(0, headerLength), HEADER_LIMITS, 'a frame');
      yield { header, body: whole.subarray(headerLength) };
    }
  }

  #afterGreeting(bytes: Uint8Array): Uint8Array {
    const seen = Buffer.concat([this.#held, bytes]);
    const at = seen.indexOf(GREETING);
    this.#noise += at < 0 ? bytes.length : at - this.#held.length;
    if (this.#noise > MAX_NOISE_BYTES)
      throw new UntrustedError(`more than ${MAX_NOISE_BYTES} bytes came before the greeting`);
    this.#held = seen.subarray(-GREETING.length);
    if (at < 0) return new Uint8Array();
    this.greeted = true;
    this.#expect(LENGTHS_BYTES);
    return seen.subarray(at + GREETING.length);
  }

  #expectFrame(headerLength: number, bodyLength: number): void {
    if (headerLength === 0 || headerLength > MAX_HEADER_BYTES || bodyLength > PIECE_BYTES) {
      throw new UntrustedError(`a frame claims an impossible size (${headerLength} and ${bodyLength} bytes)`);
    }
    this.#expect(headerLength + bodyLength, headerLength);
  }

  #expect(length: number, headerLength?: number): void {
    [this.#held, this.#filled, this.#headerLength] = [Buffer.allocUnsafe(length), 0, headerLength];
  }
}
