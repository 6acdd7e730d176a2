import { withSourcePlaces } from './source-places.ts';

let showsStacks = false;

/** Stacks are shown from the log level `debug` on. */
export function showStacksAt(level: string | undefined): void {
  showsStacks = /^(all|garbage|trace|debug|profile)$/.test(level ?? '');
}

export const stacksAreShown = (): boolean => showsStacks;

/** The system said no, as with ENOSPC or EACCES, or a program that qctl ran did. */
export function isSystemError(thrown: unknown): thrown is Error {
  if (!(thrown instanceof Error)) return false;
  return (
    /^E[A-Z0-9]+$/.test(String((thrown as NodeJS.ErrnoException).code)) || 'syscall' in thrown || 'exitCode' in thrown
  );
}

/** A bug in qctl. It is no `QctlError`, so nothing that handles the user's mistakes takes it for one. */
export class InternalError extends Error {
  readonly headline = 'a bug in qctl';

  constructor(cause: unknown) {
    super(`a bug in qctl, not a mistake in your files: ${String(cause)}`, { cause });
  }

  static of(thrown: unknown): InternalError {
    return thrown instanceof InternalError ? thrown : new InternalError(thrown);
  }

  get hint(): string {
    if (!showsStacks) return 'Please report it, with what the same command prints with -l debug.';
    const { stack = '' } = this.cause instanceof Error ? this.cause : this;
    return [
      ...withSourcePlaces(stack)
        .split('\n')
        .filter((line) => /^\s+at /.test(line)),
      'Please report it, with this stack.',
    ].join('\n');
  }
}
