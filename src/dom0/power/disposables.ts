import type { Site } from '../../engine/context/site.ts';
import { isQubesdError, type AdminClient } from '../../qubesd/client.ts';
import { getFeature } from '../../qubesd/features.ts';
import { OWN_PREFIX } from '../../qubesd/named-disposables.ts';
import { persistently } from '../../qubesd/persist.ts';
import { getProperty, setProperty } from '../../qubesd/properties.ts';
import { DOM0 } from '../run/events.ts';
import { Lock, newRunId } from '../run/lock.ts';

/** A preloaded disposable has its name from qubesd, so this feature holds the name that qctl would have given it. */
const ALIAS = 'qctl-name';

/** The run that a disposable belongs to, if it is one of qctl's. */
export async function runOf(admin: AdminClient, name: string): Promise<string | undefined> {
  const own = /^disp\d+$/.test(name) ? await getFeature(admin, name, ALIAS).catch(() => undefined) : name;
  return new RegExp(`^${OWN_PREFIX}([\\da-f]{12})-\\d+$`).exec(own ?? '')?.[1];
}

export const runLock = (site: Site, run: string): Lock => new Lock(site, `run.${run}`);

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

/**
 * Makes a halted disposable that goes once it halts. It is never a preloaded one, which would have run already.
 * `setUp` gives it any other settings.
 */
export async function createDisposable(
  admin: AdminClient,
  name: string,
  template: string,
  label: string,
  setUp?: (name: string) => Promise<unknown>,
): Promise<void> {
  await admin.call('admin.vm.Create.DispVM', DOM0, template, `name=${name} label=${label}`);
  await Promise.all([setProperty(admin, name, 'auto_cleanup', 'True'), setUp?.(name)]);
}

/** Whether qubesd has booted disposables of this template ahead of time, with no network. */
export async function hasOfflineSpares(admin: AdminClient, template: string): Promise<boolean> {
  const spares = await getFeature(admin, template, 'preload-dispvm');
  return Boolean(spares?.trim()) && (await getProperty(admin, template, 'netvm')).value === '';
}

export async function markAsOwn(admin: AdminClient, name: string, ownName: string): Promise<void> {
  await admin.call('admin.vm.feature.Set', name, ALIAS, ownName);
}

/** Names the disposables of one run. Each name holds the run's random ID, whose lock shows that the run is alive. */
export class DisposableNames {
  #run: Promise<{ readonly id: string; readonly lock: Lock }> | undefined;
  #count = 0;

  constructor(private readonly site: Site) {}

  async next(): Promise<string> {
    const { id } = await (this.#run ??= this.begin());
    return `${OWN_PREFIX}${id}-${++this.#count}`;
  }

  async close(): Promise<void> {
    (await this.#run?.catch(() => undefined))?.lock.discard();
  }

  private async begin(): Promise<{ id: string; lock: Lock }> {
    const id = newRunId();
    const lock = runLock(this.site, id);
    await lock.tryTake();
    return { id, lock };
  }
}
