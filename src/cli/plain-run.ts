import type { RunEvent } from '../dom0/run/events.ts';
import { Run } from '../dom0/run/run.ts';
import { passOnMessage } from '../ui/report.ts';
import { catchInterrupts } from './interrupts.ts';
import type { Setup } from './set-up.ts';

/** A run with no report, for a command that tells of the result itself. Its warnings go to stderr. */
export function withPlainRun<T>({ site, settings, messages }: Setup, use: (run: Run) => Promise<T>): Promise<T> {
  const { stop, kill, release } = catchInterrupts();
  const onEvent = (event: RunEvent): void => passOnMessage(event, messages);
  return Run.with({ site, settings, stop, kill, onEvent }, use).finally(release);
}
