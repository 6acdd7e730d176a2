import { isQubesdError, type AdminClient } from '../../../qubesd/client.ts';
import { getFeature } from '../../../qubesd/features.ts';
import { getProperty } from '../../../qubesd/properties.ts';
import type { Qube } from '../../../qubesd/qubes.ts';

/** Whether it is one of the disposables that qubesd keeps booted and paused until someone asks for one. */
export async function isPreloaded(admin: AdminClient, { name, klass }: Qube): Promise<boolean> {
  if (klass !== 'DispVM') return false;
  try {
    const template = await getProperty(admin, name, 'template');
    return (await getFeature(admin, template.value, 'preload-dispvm'))?.split(' ').includes(name) ?? false;
  } catch (error) {
    if (isQubesdError(error, 'QubesVMNotFoundError')) return false;
    throw error;
  }
}

/** What `qvm-shutdown --wait` does: a qube that takes too long is killed. `force` disregards its network clients. */
export async function haltQube(admin: AdminClient, qube: Qube, { force = false, kill = false } = {}): Promise<void> {
  const { name, state } = qube;
  try {
    // A qube that is still booting cannot be asked to halt.
    if (kill || state === 'Transient') return void (await admin.call('admin.vm.Kill', name));
    // Unpausing a preloaded disposable would use it up, and qubesd would boot another.
    const preloaded = await isPreloaded(admin, qube);
    if (state === 'Paused' && !preloaded) await admin.call('admin.vm.Unpause', name);
    await admin.call('admin.vm.Shutdown', name, force || preloaded ? 'force+wait' : 'wait');
  } catch (error) {
    if (isQubesdError(error, 'QubesVMShutdownTimeoutError')) await admin.call('admin.vm.Kill', name);
    else if (!isQubesdError(error, 'QubesVMNotStartedError')) throw error;
  }
}
