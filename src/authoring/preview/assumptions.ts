import { QctlError } from '../../base/diagnostics/diagnostic.ts';

/** Something that only the target itself could tell, for which a guess stood in. */
export interface Assumption {
  /** Such as "the grain 'mem_total'". */
  readonly what: string;
  /** The word by which a template asks for it, to find the line. */
  readonly word: string;
}

/** Thrown in place of running a command, writing, or reading a qube. */
export class NeedsMachine extends QctlError {
  constructor() {
    super('only a run on the target can tell');
  }
}

/** Collects the guesses that a piece of work rests on. */
export class Assumptions {
  #current = new Map<string, Assumption>();

  note(what: string, word: string): void {
    if (!this.#current.has(what)) this.#current.set(what, { what, word });
  }

  /** Runs one piece of work at a time. A failure of the user's making is handed back, and any other is thrown. */
  async during<T>(work: () => Promise<T> | T): Promise<{ value?: T; error?: QctlError; assumptions: Assumption[] }> {
    const [outer, own] = [this.#current, new Map<string, Assumption>()];
    this.#current = own;
    try {
      return { value: await work(), assumptions: [...own.values()] };
    } catch (error) {
      if (!(error instanceof QctlError)) throw error;
      if (error instanceof NeedsMachine) this.note('a call to the machine', '');
      return { error, assumptions: [...own.values()] };
    } finally {
      this.#current = outer;
    }
  }
}

export const listAssumptions = (assumptions: readonly Assumption[]): string =>
  assumptions.map(({ what }) => what).join(', ');

/** The note for an answer that rests on guesses, and none for one that does not. */
export const guessNotes = (assumptions: readonly Assumption[]): string[] =>
  assumptions.length > 0 ? [`A guess stood in for ${listAssumptions(assumptions)}, so a run may differ.`] : [];
