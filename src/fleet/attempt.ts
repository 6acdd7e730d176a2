import { QctlError } from '../diagnostics/diagnostic.ts';
import { describeError } from '../diagnostics/format.ts';

/** One try at a qube's job: the signal that calls it off, and what must be undone however it ends. */
export class Attempt {
  readonly #abort = new AbortController();
  readonly #undo: (() => Promise<string | undefined>)[] = [];
  readonly signal: AbortSignal = this.#abort.signal;

  /** The first cause is the one that is reported. */
  callOff(cause: unknown): void {
    this.#abort.abort(cause instanceof QctlError ? cause : new QctlError(describeError(cause)));
  }

  /** Register this before the step that it undoes, which may take effect even where it fails. */
  defer(failure: string, undo: () => unknown): void {
    this.#undo.push(async () => {
      try {
        await undo();
      } catch (error) {
        return `${failure}: ${describeError(error).split('\n')[0]}`;
      }
    });
  }

  /** Undoes the steps so far, all at once. Resolves to the faults. */
  async cleanUp(): Promise<string[]> {
    const faults = await Promise.all(this.#undo.splice(0).map((undo) => undo()));
    return faults.filter((fault) => fault !== undefined);
  }
}
