import path from 'node:path';

/** Keeps the name that qctl was called by in the environment, where the qctl that a sandbox starts finds it too. */
export function rememberName(): void {
  if (path.basename(process.argv[1] ?? '') === 'qubesctl') process.env.QCTL_CALLED_AS = 'qubesctl';
}

export function calledAsQubesctl(): boolean {
  return process.env.QCTL_CALLED_AS === 'qubesctl';
}
