import { UntrustedError } from '../base/untrusted.ts';

const LENGTHS_BYTES = 8;

/** The unit of both links, dom0's with a worker and a worker's with its agent. The header is JSON; the body is opaque. */
export interface WireFrame {
  readonly untrustedHeader: Buffer;
  readonly body: Buffer;
}

/** The most bytes that each part may have. */
export interface FrameLimits {
  readonly header: number;
  readonly body: number;
}

/** Two big-endian 32-bit lengths, then the header and the body. */
export function encodeFrame<Header extends object>(header: Header, body: Uint8Array = new Uint8Array()): Buffer {
  const [lengths, text] = [Buffer.alloc(LENGTHS_BYTES), Buffer.from(JSON.stringify(header))];
  lengths.writeUInt32BE(text.length, 0);
  lengths.writeUInt32BE(body.length, 4);
  return Buffer.concat([lengths, text, body]);
}

/** Cuts a stream into frames, however its chunks fall. It holds one frame, and refuses a long one before it comes. */
export class FrameReader {
  /** What is being filled: a frame's lengths or, once `#headerLength` is known, the rest of it. */
  #part = Buffer.alloc(LENGTHS_BYTES);
  #filled = 0;
  #headerLength: number | undefined;

  constructor(private readonly limits: FrameLimits) {}

  get inMidFrame(): boolean {
    return this.#filled > 0 || this.#headerLength !== undefined;
  }

  /** The frames that this chunk completes. */
  *read(untrustedChunk: Buffer): Generator<WireFrame> {
    for (let offset = 0; offset < untrustedChunk.length;) {
      const [part, headerLength] = [this.#part, this.#headerLength];
      const copied = untrustedChunk.copy(part, this.#filled, offset);
      offset += copied;
      this.#filled += copied;
      if (this.#filled < part.length) return;
      if (headerLength === undefined) this.#expectFrame(part.readUInt32BE(0), part.readUInt32BE(4));
      else {
        this.#expect(LENGTHS_BYTES, undefined);
        yield { untrustedHeader: part.subarray(0, headerLength), body: part.subarray(headerLength) };
      }
    }
  }

  #expectFrame(header: number, body: number): void {
    if (header === 0 || header > this.limits.header || body > this.limits.body)
      throw new UntrustedError(`a frame claims an impossible size (${header} and ${body} bytes)`);
    this.#expect(header + body, header);
  }

  #expect(length: number, headerLength: number | undefined): void {
    this.#part = Buffer.allocUnsafe(length);
    this.#filled = 0;
    this.#headerLength = headerLength;
  }
}
