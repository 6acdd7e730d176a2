import { setTimeout as sleep } from 'node:timers/promises';
import { raise, refuse } from '../../model/errors.ts';
import { clientsOf, valueOf } from '../../model/properties.ts';
import { pythonBool } from '../../model/python-bool.ts';
import type { QubeRecord } from '../../model/state.ts';
import type { Call, Methods } from '../call.ts';

/** A qube that was asked to shut down is still running when the call returns. */
const SHUTDOWN_MILLISECONDS = 200;

function checkStarted({ name, power }: QubeRecord): void {
  if (power === 'Halted') raise('QubesVMNotStartedError', `Domain is powered off: '${name}'`);
}

const notRunning = ({ name }: QubeRecord): never =>
  raise('QubesVMNotRunningError', `Domain not running (either powered off or paused): '${name}'`);

async function shutdown({ fleet, power, qube, arg }: Call): Promise<void> {
  const flags = arg.split('+').filter(Boolean);
  if (flags.some((flag) => flag !== 'force' && flag !== 'wait')) refuse(`Shutdown takes no '${arg}'`);
  const force = flags.includes('force');
  checkStarted(qube);
  const clients = clientsOf(fleet, qube).filter((client) => client.power !== 'Halted');
  if (clients.length > 0 && !force) {
    const names = clients.map(({ name }) => name).join(', ');
    raise('QubesVMInUseError', `There are other VMs connected to this VM: ${names}`);
  }
  const isPaused = qube.power === 'Paused';
  if (isPaused && !force) notRunning(qube);
  fleet.emit(qube, 'domain-pre-shutdown', { force: pythonBool(force) });
  const obeys = isPaused || !qube.features.get('sandbox.ignore-shutdown');
  const { boot } = qube;
  const waits = flags.includes('wait');
  const delay = isPaused ? 0 : (fleet.state.haltDelay ?? 0) * 1000;
  const halt = (): Promise<void> | undefined => (obeys && qube.boot === boot ? power.halt(qube) : undefined);
  const halted = sleep(waits ? delay : Math.max(delay, SHUTDOWN_MILLISECONDS)).then(halt);
  const timeout = Number(valueOf(fleet, qube, 'shutdown_timeout')) * 1000;
  if (waits && obeys && delay <= timeout) return halted;
  halted.catch(console.error);
  if (!waits) return;
  const deadline = Date.now() + timeout;
  while (qube.boot === boot) {
    if (Date.now() > deadline) raise('QubesVMShutdownTimeoutError', `Domain shutdown timed out: '${qube.name}'`);
    await sleep(SHUTDOWN_MILLISECONDS);
  }
}

export const powerMethods: Methods = {
  'admin.vm.CurrentState': {
    answer({ fleet, qube }) {
      const most = (Number(valueOf(fleet, qube, 'maxmem')) || Number(valueOf(fleet, qube, 'memory')) || 4000) * 1024;
      const [memory, time] = qube.power === 'Halted' ? [0, 0] : [most, 1e9];
      return `mem=${memory} mem_static_max=${memory} cputime=${time} power_state=${qube.power}`;
    },
  },
  'admin.vm.Start': {
    answer: ({ power, qube }) =>
      qube.klass === 'AdminVM' ? raise('QubesVMNotHaltedError', 'Cannot start Dom0 fake domain!') : power.start(qube),
  },
  'admin.vm.Shutdown': { takes: 'arg', to: 'others', answer: shutdown },
  'admin.vm.Kill': {
    to: 'others',
    answer({ power, qube }) {
      checkStarted(qube);
      return power.halt(qube);
    },
  },
  'admin.vm.Pause': {
    to: 'others',
    answer: ({ power, qube }) => (qube.power === 'Halted' ? notRunning(qube) : power.setPaused(qube, true)),
  },
  'admin.vm.Unpause': {
    to: 'others',
    answer({ power, qube }) {
      if (qube.power !== 'Paused') raise('QubesVMNotPausedError', `Domain is not paused: '${qube.name}'`);
      return power.setPaused(qube, false);
    },
  },
};
