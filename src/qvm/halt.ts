import { isQubesdError, type AdminClient } from '../qubesd/client.ts';
import type { Qube } from '../qubesd/qubes.ts';

/** What `qvm-shutdown --wait` does: a qube that takes too long is killed. `force` disregards its network clients. */
export async function haltQube(
  admin: AdminClient,
  { name, state }: Qube,
  { force = false, kill = false } = {},
): Promise<void> {
  try {
    // A qube that is still booting cannot be asked to halt.
    if (kill || state === 'Transient') return void (await admin.call('admin.vm.Kill', name));
    if (state === 'Paused') await admin.call('admin.vm.Unpause', name);
    await admin.call('admin.vm.Shutdown', name, force ? 'force+wait' : 'wait');
  } catch (error) {
    if (isQubesdError(error, 'QubesVMShutdownTimeoutError')) await admin.call('admin.vm.Kill', name);
    else if (!isQubesdError(error, 'QubesVMNotStartedError')) throw error;
  }
}
