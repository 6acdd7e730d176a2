import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { describeError } from '../../base/diagnostics/format.ts';

interface CleanUp {
  readonly failure: string;
  readonly undo: () => unknown;
}

async function undoAtOnce(steps: readonly CleanUp[]): Promise<string[]> {
  const faults = steps.map(async ({ failure, undo }) => {
    try {
      await undo();
      return [];
    } catch (error) {
      return [`${failure}: ${describeError(error).split('\n')[0]}`];
    }
  });
  return (await Promise.all(faults)).flat();
}

/** One try at a qube's job: the signal that calls it off, and what must be undone however it ends. */
export class Attempt {
  readonly #abort = new AbortController();
  readonly #first: CleanUp[] = [];
  readonly #last: CleanUp[] = [];
  readonly signal: AbortSignal = this.#abort.signal;

  /** The first cause is the one that is reported. */
  callOff(cause: unknown): void {
    const message = typeof cause === 'string' ? cause : describeError(cause);
    this.#abort.abort(cause instanceof QctlError ? cause : new QctlError(message));
  }

  /** Register this before the step that it undoes, which may take effect even where it fails. */
  defer(failure: string, undo: () => unknown): void {
    this.#first.push({ failure, undo });
  }

  /** For a qube. It goes down after the programs have ended, so that an agent can remove its temporary files. */
  deferLast(failure: string, undo: () => unknown): void {
    this.#last.push({ failure, undo });
  }

  /** Undoes the steps so far. Resolves to the faults. */
  async cleanUp(): Promise<string[]> {
    return [...(await undoAtOnce(this.#first.splice(0))), ...(await undoAtOnce(this.#last.splice(0)))];
  }
}
