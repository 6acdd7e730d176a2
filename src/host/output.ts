import { KEPT_OUTPUT_BYTES } from './limits.ts';

const HALF = KEPT_OUTPUT_BYTES / 2;
const LINE_INTERVAL_MS = 100;
const LONGEST_LINE = 400;

/** What a command wrote to one stream. Of a very long text it keeps the start and the end, and says so between them. */
export class KeptOutput {
  #kept = Buffer.alloc(0);
  #length = 0;
  #leftOut = 0;

  add(piece: Uint8Array): void {
    const needed = this.#length + piece.length;
    if (needed > this.#kept.length) this.#kept = Buffer.concat([this.#kept], needed * 2);
    this.#kept.set(piece, this.#length);
    this.#length = needed;
    if (needed > KEPT_OUTPUT_BYTES + HALF) this.#dropMiddle();
  }

  bytes(): Buffer {
    this.#dropMiddle();
    const kept = this.#kept.subarray(0, this.#length);
    if (this.#leftOut === 0) return kept;
    const notice = Buffer.from(`\n[qctl left out ${this.#leftOut} bytes of output here]\n`);
    return Buffer.concat([kept.subarray(0, HALF), notice, kept.subarray(HALF)]);
  }

  #dropMiddle(): void {
    if (this.#length <= KEPT_OUTPUT_BYTES) return;
    this.#kept.copyWithin(HALF, this.#length - HALF, this.#length);
    this.#leftOut += this.#length - KEPT_OUTPUT_BYTES;
    this.#length = KEPT_OUTPUT_BYTES;
  }
}

/** Both streams of a running command. */
export class CommandOutput {
  readonly #streams = { stdout: new KeptOutput(), stderr: new KeptOutput() };
  #toldAt = 0;
  /** Every byte so far, kept or not. */
  total = 0;

  constructor(private readonly onLine?: (line: string) => void) {}

  add(stream: 'stdout' | 'stderr', piece: Buffer): void {
    this.#streams[stream].add(piece);
    this.total += piece.length;
    if (!this.onLine || Date.now() - this.#toldAt < LINE_INTERVAL_MS) return;
    const lines = piece
      .subarray(-LONGEST_LINE)
      .toString()
      .split(/[\r\n]/);
    const latest = lines.findLast((line) => line.trim());
    if (latest === undefined) return;
    this.#toldAt = Date.now();
    this.onLine(latest);
  }

  result(): { stdout: Buffer; stderr: Buffer } {
    return { stdout: this.#streams.stdout.bytes(), stderr: this.#streams.stderr.bytes() };
  }
}
