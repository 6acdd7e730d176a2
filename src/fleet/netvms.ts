import { describeError } from '../diagnostics/format.ts';
import { persistently } from './persist.ts';
import type { Power } from './power.ts';
import { withQubeLock } from './qube-lock.ts';
import { DOM0, type RunOptions } from './run.ts';

/** Halts the netvms that were started only for this run, which is its last use of `power`. Resolves to the faults. */
export async function haltNetvms(options: RunOptions, power: Power): Promise<string[]> {
  const faults: string[] = [];
  const names = await persistently(() => power.netvmsToHalt()).catch((error: unknown) => {
    faults.push(`netvms that were started for this run may still be running: ${describeError(error)}`);
    return [];
  });
  for (const name of names) {
    try {
      if (await withQubeLock(options, name, () => power.haltNetvm(name))) continue;
      const message = `${name} was started for this run, and is left running because other qubes use it now`;
      options.onEvent({ target: DOM0, type: 'warning', diagnostic: { message } });
    } catch (error) {
      faults.push(`${name} did not halt cleanly: ${describeError(error)}`);
    }
  }
  await power.close();
  return faults;
}
