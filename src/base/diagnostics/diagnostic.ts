import { InternalError, isSystemError } from './internal-error.ts';

/** A place in a file that the user wrote. Lines and columns count from 1. */
export interface SourceLocation {
  readonly file: string;
  readonly line?: number;
  readonly column?: number;
  /** The text of that line, for the excerpt. */
  readonly sourceLine?: string;
}

/** For a line that may hold a secret. */
export const withoutExcerpt = (location: SourceLocation): SourceLocation => ({ ...location, sourceLine: undefined });

/** Something to tell the user: where, what, and what to do next. */
export interface Diagnostic {
  readonly message: string;
  readonly location?: SourceLocation;
  readonly hint?: string;
  /** How the place was reached, innermost first: imports, macro calls, includes. */
  readonly trail?: readonly { readonly what: string; readonly location: SourceLocation }[];
  /** A few words for a verdict line, such as "user:mail/init.sls did not render". */
  readonly headline?: string;
}

/** For a place in rendered text, the macro calls and includes that put it there. An error at that place names them. */
export const trails = new WeakMap<SourceLocation, Diagnostic['trail']>();

/** A failure that the user can act on. It is printed without a stack trace. */
export class QctlError extends Error implements Diagnostic {
  location?: SourceLocation;
  hint?: string;
  trail?: Diagnostic['trail'];
  headline?: string;

  constructor(message: string, details: Omit<Diagnostic, 'message'> = {}) {
    super(message);
    this.location = details.location;
    this.hint = details.hint;
    this.trail = details.trail ?? (details.location && trails.get(details.location));
    this.headline = details.headline;
  }
}

/** Several failures that one pass found. */
export class QctlErrors extends QctlError {
  constructor(readonly errors: readonly [Diagnostic, ...Diagnostic[]]) {
    super(errors[0].message, errors[0]);
  }
}

/** Whatever was thrown, as things to tell the user. What is neither the user's nor the system's doing is a bug. */
export function diagnosticsOf(thrown: unknown): readonly Diagnostic[] {
  if (thrown instanceof QctlErrors) return thrown.errors;
  if (thrown instanceof QctlError) return [thrown];
  if (isSystemError(thrown)) return [{ message: thrown.message }];
  const { message, hint, headline } = InternalError.of(thrown);
  return [{ message, hint, headline }];
}
