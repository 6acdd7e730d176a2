import { describeError } from '../../base/diagnostics/format.ts';
import { qubeLock } from '../run/lock.ts';
import { withQubeLock } from '../run/qube-lock.ts';
import type { Run } from '../run/run.ts';
import type { Power } from './power.ts';

/** Halts the netvms that were started only for work that has ended. Resolves to the faults. */
export async function haltNetvms(run: Run, power: Power): Promise<string[]> {
  const faults: string[] = [];
  for (const name of power.idleNetvms()) {
    try {
      if (await withQubeLock(run, name, () => power.haltNetvm(name))) continue;
      run.warn(`${name} was started for this run, and is left running because other qubes use it now`);
    } catch (error) {
      faults.push(`${name} did not halt cleanly: ${describeError(error)}`);
    }
  }
  return faults;
}

/** Halts such netvms at once, but for those that a run is configuring. True if one has halted. */
export async function freeMemory(run: Run, power: Power): Promise<boolean> {
  const idle = power.idleNetvms();
  for (const name of idle) {
    const lock = qubeLock(run.options.site, name);
    try {
      if (await lock.tryTake()) await power.haltNetvm(name);
    } finally {
      lock.release();
    }
  }
  return idle.some((name) => !power.willHalt(name));
}
