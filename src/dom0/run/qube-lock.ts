import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { NotStartedError } from '../report/verdict.ts';
import { qubeLock } from './lock.ts';
import { timeoutOf } from './run-settings.ts';
import type { Run } from './run.ts';

/** Does the work while no other run can configure or halt the qube. It waits as long as a qube's job may take. */
export async function withQubeLock<T>(run: Run, qube: string, work: () => Promise<T>): Promise<T> {
  const { site, settings, stop } = run.options;
  const lock = qubeLock(site, qube);
  try {
    if (!(await lock.tryTake())) {
      run.emit({
        target: qube,
        type: 'warning',
        diagnostic: { message: 'waiting: another qctl run is configuring it' },
      });
      const seconds = timeoutOf(settings);
      const taken = await lock.take(seconds, stop).catch((error: unknown) => {
        throw stop.aborted ? new NotStartedError() : error;
      });
      if (!taken) throw new QctlError(`another qctl run was still configuring it after ${seconds} s`);
    }
    return await work();
  } finally {
    lock.release();
  }
}
