import { UntrustedError } from '../base/untrusted.ts';
import { MAX_NOISE_BYTES } from './limits.ts';

export const WORKER_GREETING = 'qctl worker\n';
export const AGENT_GREETING = '\n\0qctl-agent\0';

/** Skips what a login profile prints before a worker or an agent greets. Frames follow the greeting. */
export class GreetingSearch {
  isFound = false;
  #noise = 0;
  /** The greeting may be split between two chunks. */
  #tail = Buffer.alloc(0);

  constructor(private readonly greeting: string) {}

  /** The part of this chunk that comes after the greeting. */
  after(untrustedChunk: Buffer): Buffer {
    if (this.isFound) return untrustedChunk;
    const seen = Buffer.concat([this.#tail, untrustedChunk]);
    const at = seen.indexOf(this.greeting);
    this.#noise += (at < 0 ? seen.length : at) - this.#tail.length;
    if (this.#noise > MAX_NOISE_BYTES)
      throw new UntrustedError(`more than ${MAX_NOISE_BYTES} bytes came before the greeting`);
    this.#tail = seen.subarray(-this.greeting.length);
    this.isFound = at >= 0;
    return seen.subarray(this.isFound ? at + this.greeting.length : seen.length);
  }
}
