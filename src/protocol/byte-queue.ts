/** Cuts a stream into pieces of the lengths that are asked for, however its chunks fall. It holds one piece at most. */
export class ByteQueue {
  #chunk: Buffer = Buffer.alloc(0);
  #offset = 0;
  #held: Buffer | undefined;
  #filled = 0;

  /** True where the stream so far ends within a piece. */
  get inMidPiece(): boolean {
    return this.#held !== undefined;
  }

  /** Give it the next chunk only once `take` has run dry. */
  feed(chunk: Buffer): void {
    this.#chunk = chunk;
    this.#offset = 0;
  }

  /** The next piece, or nothing until enough has come. Ask for the same length again then. */
  take(length: number): Buffer | undefined {
    const left = this.#chunk.length - this.#offset;
    if (!this.#held && length <= left) return this.#chunk.subarray(this.#offset, (this.#offset += length));
    if (left === 0) return undefined;
    const held = (this.#held ??= Buffer.allocUnsafe(length));
    const copied = this.#chunk.copy(held, this.#filled, this.#offset);
    this.#offset += copied;
    this.#filled += copied;
    if (this.#filled < length) return undefined;
    this.#held = undefined;
    this.#filled = 0;
    return held;
  }
}
