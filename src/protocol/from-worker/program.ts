import type { Readable, Writable } from 'node:stream';
import { printable } from '../../base/diagnostics/printable.ts';

export const KEPT_STDERR_BYTES = 2048;

/** A running child process. Its output waits, with back-pressure, until it is read. */
export interface Program {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Its exit status, or 128 plus the number of the signal that ended it. */
  readonly exited: Promise<number>;
  /** Closes its input, gives it this long to end, and then kills its process group. */
  end(graceSeconds?: number): Promise<void>;
}

/** Drains a stream, and gives its beginning as printable text whenever asked. */
export function stderrOf(stream: Readable): () => string {
  let kept = Buffer.alloc(0);
  stream.on('data', (chunk: Buffer) => {
    if (kept.length < KEPT_STDERR_BYTES) kept = Buffer.concat([kept, chunk]).subarray(0, KEPT_STDERR_BYTES);
  });
  return () => printable(kept.toString()).trim();
}
