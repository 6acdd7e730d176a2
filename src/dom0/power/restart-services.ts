import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { describeError } from '../../base/diagnostics/format.ts';
import type { Call } from '../../engine/context/call.ts';
import type { AdminClient } from '../../qubesd/client.ts';
import { availablePciDevices, Devices } from '../../qubesd/devices.ts';
import { getFeature } from '../../qubesd/features.ts';
import { persistently } from '../../qubesd/persist.ts';
import { getGlobalProperties } from '../../qubesd/properties.ts';
import { findQube } from '../../qubesd/qubes.ts';
import { startWithNetvms } from '../../qubesd/start.ts';
import { Inventory } from '../plan/inventory.ts';
import { reportedStates } from '../report/reported-states.ts';
import { effectOf } from '../run/calls.ts';
import type { TargetOutcome } from '../run/events.ts';
import { withQubeLock } from '../run/qube-lock.ts';
import type { Run } from '../run/run.ts';
import { LastWill } from './last-will.ts';
import { bootOf } from './started-qubes.ts';

/** The PCI classes of USB controllers and of input devices, as a device id ends. */
const MAY_HAVE_KEYBOARD = /p(0c03|09)/;

/** A running qube that must halt and start again. */
export interface Restart {
  readonly name: string;
  /** A service qube's changed templates that still run. Their changes reach it only once they have halted. */
  readonly runningTemplates: readonly string[];
  readonly netvms: readonly string[];
  readonly mayHoldKeyboard: boolean;
}

/** As `qubes-vm-update` tells them. */
export async function isServiceQube(inventory: Inventory, name: string): Promise<boolean> {
  return Boolean(await getFeature(inventory.admin, name, 'servicevm')) && !(await inventory.links(name)).isTemporary;
}

async function mayHoldKeyboard(admin: AdminClient, name: string): Promise<boolean> {
  if ((await getGlobalProperties(admin)).get('default_guivm')?.value === name) return true;
  const [{ assigned }, available] = await Promise.all([Devices.of(admin, name, 'pci'), availablePciDevices(admin)]);
  const ids = assigned.map(({ port, deviceId }) => available.find((one) => one.port === port)?.deviceId ?? deviceId);
  return ids.some((id) => MAY_HAVE_KEYBOARD.test(id));
}

/** When each target that has just succeeded was last changed, in ms. An earlier run may have done that, without the flag. */
function changeTimes({ history }: Run, call: Call, outcomes: readonly TargetOutcome[]): Map<string, number> {
  const times = new Map<string, number>();
  const good = outcomes.filter(({ verdict }) => verdict === 'ok');
  for (const { target, value } of good)
    if (reportedStates(value)?.some(({ changed }) => changed) ?? effectOf(call) !== 'reads')
      times.set(target, Infinity);
  history.attempt((store) => {
    for (const past of store.runs()) {
      const changed = past.all('target').filter(({ states }) => states.some(({ changed }) => changed));
      for (const { target } of [...changed, ...past.all('root').map(({ qube }) => ({ target: qube }))]) {
        if (!times.has(target) && good.some((each) => each.target === target)) times.set(target, past.begun.at);
      }
    }
  });
  return times;
}

/** The running service qubes whose template has changed since they started. Each comes after its netvms. */
export async function planRestarts(run: Run, call: Call, outcomes: readonly TargetOutcome[]): Promise<Restart[]> {
  const [inventory, times] = [await Inventory.read(run.admin), changeTimes(run, call, outcomes)];
  const restarts: Restart[] = [];
  for (const { name, klass, state } of inventory.qubes.values()) {
    if (state !== 'Running' || !['AppVM', 'DispVM'].includes(klass) || !(await isServiceQube(inventory, name)))
      continue;
    const started = Number(await bootOf(run.admin, name)) * 1000;
    const changed = (await inventory.chain(name, 'template')).filter((each) => (times.get(each) ?? 0) > started);
    if (changed.length === 0) continue;
    restarts.push({
      name,
      runningTemplates: changed.filter((each) => inventory.qubes.get(each)?.state !== 'Halted').reverse(),
      netvms: await inventory.chain(name, 'netvm'),
      mayHoldKeyboard: await mayHoldKeyboard(run.admin, name),
    });
  }
  return restarts.sort((a, b) => a.netvms.length - b.netvms.length);
}

/**
 * Its clients keep running, and qubesd connects them again as it starts. One that will not halt is not killed, and one
 * that halts starts again even if this process is killed.
 */
async function restart(run: Run, name: string): Promise<void> {
  const { admin } = run;
  await withQubeLock(run, name, async () => {
    const state = (await findQube(admin, name))?.state;
    if (state === 'Halted') return;
    // A forced shutdown destroys a qube that is paused.
    if (state === 'Paused') throw new QctlError('it is paused');
    const will = new LastWill(admin);
    const halt = { method: 'admin.vm.Shutdown', dest: name, arg: 'force+wait' };
    const start = { method: 'admin.vm.Start', dest: name };
    try {
      await will.set([halt, start]);
      await admin.call(halt.method, name, halt.arg).finally(async () => {
        await will.set([start]);
        if ((await persistently(() => findQube(admin, name)))?.state === 'Halted') await startWithNetvms(admin, name);
      });
    } finally {
      await will.revoke();
    }
  });
}

/**
 * Restarts them one at a time, so that a fault or an interrupt leaves at most one of a chain down. Resolves to the faults.
 */
export async function restartServices(
  run: Run,
  restarts: readonly Restart[],
  onRestarted: (name: string) => void,
): Promise<string[]> {
  const [done, failed, faults] = [new Set<string>(), new Set<string>(), [] as string[]];
  for (const { name, runningTemplates, netvms } of restarts) {
    for (const each of [...runningTemplates, name].filter((each) => !done.has(each) && !failed.has(each))) {
      const cause = [...runningTemplates, ...netvms].find((other) => failed.has(other));
      const fault = run.options.stop.aborted
        ? 'interrupted'
        : cause
          ? `${cause} was not`
          : await restart(run, each).then(() => onRestarted(each), describeError);
      (fault ? failed : done).add(each);
      if (fault) faults.push(`${each} was not restarted: ${fault}`);
    }
  }
  return faults;
}
