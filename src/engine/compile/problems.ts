import { diagnosticsOf, QctlError, QctlErrors, trails, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import type { Context } from '../context/context.ts';

/** Errors reported by one pass. A loop can make the same mistake thousands of times. */
export const MAX_COMPILE_ERRORS = 100;

/** A requisite or an extension that names no state of the run. */
export interface Dangling extends Diagnostic {
  readonly reference: { readonly module: string | undefined; readonly name: string };
}

export const isDangling = (diagnostic: Diagnostic): diagnostic is Dangling => 'reference' in diagnostic;

/** Collects what is wrong, so that one pass reports it all. */
export class Problems {
  readonly #errors: Diagnostic[] = [];

  constructor(private readonly context: Pick<Context, 'emit'>) {}

  get full(): boolean {
    return this.#errors.length > MAX_COMPILE_ERRORS;
  }

  /** `describe` is not called past the limit, since finding a near name takes time. */
  add(describe: Diagnostic | (() => Diagnostic)): void {
    if (this.full) return;
    const { message, location, hint, trail, headline } = typeof describe === 'function' ? describe() : describe;
    this.#errors.push({ message, location, hint, trail: trail ?? (location && trails.get(location)), headline });
  }

  /** Takes over a failure of the user's making, and throws any other. */
  addThrown(thrown: unknown): void {
    if (!(thrown instanceof QctlError)) throw thrown;
    for (const { message, location, hint, trail, headline = thrown.headline } of diagnosticsOf(thrown)) {
      this.add({ message, location, hint, trail, headline });
    }
  }

  warn(diagnostic: Diagnostic): void {
    this.context.emit({ type: 'warning', diagnostic });
  }

  throwIfAny(): void {
    const [first, ...rest] = this.#errors.slice(0, MAX_COMPILE_ERRORS);
    if (this.full) rest.push({ message: `There are more errors; only the first ${MAX_COMPILE_ERRORS} are shown.` });
    if (first) throw new QctlErrors([first, ...rest]);
  }
}
