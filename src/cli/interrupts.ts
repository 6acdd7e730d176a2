import { setMaxListeners } from 'node:events';

export interface Interrupts {
  readonly stop: AbortSignal;
  readonly kill: AbortSignal;
  /** One Ctrl-C, for a terminal in raw mode, which sends no signal. */
  readonly interrupt: () => void;
  readonly release: () => void;
}

/** The first Ctrl-C or SIGTERM asks the run to stop, and the second makes it. */
export function catchInterrupts(): Interrupts {
  const [stop, kill] = [new AbortController(), new AbortController()];
  setMaxListeners(0, stop.signal, kill.signal);
  const interrupt = (): void => (stop.signal.aborted ? kill : stop).abort();
  // A terminal that closes may send its signal twice, and nobody meant the second.
  const hangUp = (): void => stop.abort();
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt).on('SIGHUP', hangUp);
  const release = (): void => void process.off('SIGINT', interrupt).off('SIGTERM', interrupt).off('SIGHUP', hangUp);
  return { stop: stop.signal, kill: kill.signal, interrupt, release };
}
