import { QctlError } from '../diagnostics/diagnostic.ts';
import { Lock } from './lock.ts';
import type { Dispatch } from './qube-job.ts';

/** Does the work while no other run can configure or halt the qube. It waits as long as a qube's job may take. */
export async function withQubeLock<T>(
  { options, timeoutSeconds }: Dispatch,
  qube: string,
  waiting: { readonly signal: AbortSignal; readonly tell: () => void },
  work: () => Promise<T>,
): Promise<T> {
  const lock = new Lock(options.site, `qube.${qube}`);
  try {
    if (!(await lock.tryTake())) {
      waiting.tell();
      const taken = await lock.take(timeoutSeconds, waiting.signal).catch((error: unknown) => {
        throw waiting.signal.aborted ? new QctlError('interrupted while another qctl run was configuring it') : error;
      });
      if (!taken) throw new QctlError(`another qctl run was still configuring it after ${timeoutSeconds} s`);
    }
    return await work();
  } finally {
    lock.release();
  }
}
