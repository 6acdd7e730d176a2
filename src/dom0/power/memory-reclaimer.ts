import { untilAborted } from '../../base/async/aborts.ts';
import { isQubesdError } from '../../qubesd/client.ts';
import { NO_MEMORY } from '../../qubesd/start.ts';

/** Tries a start again for as long as the run can give back memory that it holds, so that no boot is wasted. */
export class MemoryReclaimer {
  readonly #halting = new Set<Promise<unknown>>();
  #halted = 0;

  /** Notes the end of a job, whose qubes are about to halt. */
  async during<T>(halt: Promise<T>): Promise<T> {
    this.#halting.add(halt);
    try {
      return await halt;
    } finally {
      this.#halting.delete(halt);
      this.#halted++;
    }
  }

  /** `free` gives back more, once no qube is halting, and resolves to whether it could. */
  async retry<T>(start: () => Promise<T>, free: () => Promise<boolean>, signal: AbortSignal): Promise<T> {
    for (;;) {
      const halted = this.#halted;
      try {
        return await start();
      } catch (error) {
        if (!isQubesdError(error, NO_MEMORY)) throw error;
        if (this.#halted > halted) continue;
        if (this.#halting.size > 0) await untilAborted(Promise.race(this.#halting), signal);
        else if (!(await free())) throw error;
      }
    }
  }
}
