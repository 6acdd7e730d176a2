import type { ProcessOptions } from './host.ts';
import { KEPT_OUTPUT_BYTES, MAX_OUTPUT_BYTES, MAX_SHORTENED_OUTPUT_BYTES } from './limits.ts';

const HALF = KEPT_OUTPUT_BYTES / 2;
const LINE_INTERVAL_MS = 100;
const LONGEST_LINE = 4096;
const LINES_AT_ONCE = 40;

/** What a command wrote to one stream. Past `MAX_OUTPUT_BYTES` it keeps the start and the end, and says so between them. */
class KeptOutput {
  #kept = Buffer.alloc(0);
  #length = 0;
  #leftOut = 0;
  #told = 0;

  add(piece: Uint8Array): void {
    const needed = this.#length + piece.length;
    if (needed > this.#kept.length) this.#kept = Buffer.concat([this.#kept], needed * 2);
    this.#kept.set(piece, this.#length);
    this.#length = needed;
    if (needed > MAX_OUTPUT_BYTES) this.#dropMiddle();
  }

  /** The last whole lines that have not been told. Part of one could hold part of a secret, which would not be masked. */
  newLines(): string[] {
    const start = Math.max(this.#told, this.#length - LONGEST_LINE);
    const tail = this.#kept.subarray(start, this.#length);
    const lines = tail
      .toString()
      .split(/[\r\n]/)
      .slice(start > this.#told ? 1 : 0, -1);
    const end = Math.max(tail.lastIndexOf('\n'), tail.lastIndexOf('\r'));
    if (end >= 0) this.#told = start + end + 1;
    return lines.filter((line) => line.trim()).slice(-LINES_AT_ONCE);
  }

  bytes(): Buffer {
    if (this.#leftOut === 0) return this.#kept.subarray(0, this.#length);
    this.#dropMiddle();
    const kept = this.#kept.subarray(0, this.#length);
    const notice = Buffer.from(`\n[qctl left out ${this.#leftOut} bytes of output here]\n`);
    return Buffer.concat([kept.subarray(0, HALF), notice, kept.subarray(HALF)]);
  }

  #dropMiddle(): void {
    this.#kept.copyWithin(HALF, this.#length - HALF, this.#length);
    this.#leftOut += this.#length - KEPT_OUTPUT_BYTES;
    this.#length = KEPT_OUTPUT_BYTES;
    this.#told = 0;
  }
}

/** Both streams of a running command. */
export class CommandOutput {
  readonly #streams = { stdout: new KeptOutput(), stderr: new KeptOutput() };
  /** The stream that wrote last comes last. */
  readonly #unheard = new Set<KeptOutput>();
  #pause: NodeJS.Timeout | undefined;
  /** Every byte so far, kept or not. */
  total = 0;
  /** The total past which the command must be ended. */
  readonly limit: number;
  readonly #onLine: ProcessOptions['onOutput'];

  constructor({ mayShorten, onOutput }: ProcessOptions) {
    this.limit = mayShorten ? MAX_SHORTENED_OUTPUT_BYTES : MAX_OUTPUT_BYTES;
    this.#onLine = onOutput;
  }

  add(stream: 'stdout' | 'stderr', piece: Buffer): void {
    this.#streams[stream].add(piece);
    this.total += piece.length;
    this.#unheard.delete(this.#streams[stream]);
    this.#unheard.add(this.#streams[stream]);
    if (!this.#pause) this.#tell();
  }

  result(): { stdout: Buffer; stderr: Buffer } {
    clearTimeout(this.#pause);
    return { stdout: this.#streams.stdout.bytes(), stderr: this.#streams.stderr.bytes() };
  }

  /** What comes during a pause is told after it, since the command may then be silent for long. */
  #tell(): void {
    const lines = this.#onLine ? [...this.#unheard].flatMap((stream) => stream.newLines()) : [];
    this.#unheard.clear();
    this.#pause = lines.length > 0 ? setTimeout(() => this.#tell(), LINE_INTERVAL_MS).unref() : undefined;
    for (const line of lines) this.#onLine?.(line);
  }
}
