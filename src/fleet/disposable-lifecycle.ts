import type { Site } from '../config/site.ts';
import { describeError } from '../diagnostics/format.ts';
import { AdminClient, isQubesdError } from '../qubesd/client.ts';
import { setProperty } from '../qubesd/properties.ts';
import { listQubes } from '../qubesd/qubes.ts';
import { Lock } from './lock.ts';
import { persistently } from './persist.ts';
import { DOM0, type RunOptions } from './run.ts';

const RUN_ID_BYTES = 6;

/** The run that a disposable belongs to, if it is one of qctl's. */
export function runOf(name: string): string | undefined {
  return /^disp-qctl-([\da-f]{12})-\d+$/.exec(name)?.[1];
}

const runLock = (site: Site, run: string): Lock => new Lock(site, `run.${run}`);

/** Ends a disposable in whatever state it is: running, never started, or already gone. */
export function removeDisposable(admin: AdminClient, name: string): Promise<void> {
  return persistently(async () => {
    for (const method of ['admin.vm.Kill', 'admin.vm.Remove']) {
      await admin.call(method, name).catch((error: unknown) => {
        if (!isQubesdError(error, 'QubesVMNotStartedError', 'QubesVMNotFoundError')) throw error;
      });
    }
  });
}

/** Makes a halted disposable that goes once it halts. It is never a preloaded one, which would have run already. */
export async function createDisposable(
  admin: AdminClient,
  name: string,
  template: string,
  label: string,
): Promise<void> {
  await admin.call('admin.vm.Create.DispVM', DOM0, template, `name=${name} label=${label}`);
  await setProperty(admin, name, 'auto_cleanup', 'True');
}

/** Names the disposables of one run. Each name holds the run's random ID, whose lock shows that the run is alive. */
export class DisposableNames {
  #run: Promise<{ readonly id: string; readonly lock: Lock }> | undefined;
  #count = 0;

  constructor(private readonly site: Site) {}

  async next(): Promise<string> {
    const { id } = await (this.#run ??= this.begin());
    return `disp-qctl-${id}-${++this.#count}`;
  }

  async close(): Promise<void> {
    (await this.#run?.catch(() => undefined))?.lock.discard();
  }

  private async begin(): Promise<{ id: string; lock: Lock }> {
    const id = Buffer.from(crypto.getRandomValues(new Uint8Array(RUN_ID_BYTES))).toString('hex');
    const lock = runLock(this.site, id);
    await lock.tryTake();
    return { id, lock };
  }
}

async function removeIfOrphaned({ site }: RunOptions, admin: AdminClient, name: string, run: string): Promise<boolean> {
  const lock = runLock(site, run);
  let isOrphan = false;
  try {
    isOrphan = await lock.tryTake();
    if (isOrphan) await removeDisposable(admin, name);
    return isOrphan;
  } finally {
    if (isOrphan) lock.discard();
    else lock.release();
  }
}

/** Removes the disposables of runs that were killed. A failure here is not this run's, and so only a warning. */
export async function removeLeftovers(options: RunOptions): Promise<void> {
  const warn = (message: string): void => options.onEvent({ target: DOM0, type: 'warning', diagnostic: { message } });
  const admin = new AdminClient(options.site.qubesdSocket);
  try {
    for (const { name, klass } of await listQubes(admin)) {
      const run = klass === 'DispVM' ? runOf(name) : undefined;
      if (run && (await removeIfOrphaned(options, admin, name, run)))
        warn(`removed ${name}, which a killed run left behind`);
    }
  } catch (error) {
    warn(`cannot remove the disposables of earlier runs: ${describeError(error)}`);
  }
}
