import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { haltQube } from '../../dom0/modules/qvm/halt.ts';
import { isQubesdError } from '../../qubesd/client.ts';
import { CHOOSING, chosenQubes, type Tool } from './tool.ts';

/** With --all, only the qubes in one of `states` are called. */
const calling = (method: string, states: RegExp): Tool => ({
  usage: '--all | QUBE...',
  flags: CHOOSING,
  async run(invocation) {
    for (const { name, state } of await chosenQubes(invocation)) {
      if (invocation.has('all') && !states.test(state)) continue;
      await invocation.admin.call(method, name).catch((error: unknown) => {
        if (!isQubesdError(error, 'QubesVMNotStartedError')) throw error;
      });
    }
  },
});

export const qvmKill = calling('admin.vm.Kill', /Running|Paused|Transient/);
export const qvmPause = calling('admin.vm.Pause', /Running/);
export const qvmUnpause = calling('admin.vm.Unpause', /Paused/);

export const qvmStart: Tool = {
  usage: '[--skip-if-running] --all | QUBE...',
  flags: `${CHOOSING} skip-if-running`,
  async run(invocation) {
    for (const { name, state } of await chosenQubes(invocation)) {
      if (state === 'Halted') await invocation.admin.call('admin.vm.Start', name);
      else if (!invocation.has('skip-if-running')) throw new QctlError(`domain ${name} is already running`);
    }
  },
};

export const qvmShutdown: Tool = {
  usage: '[--wait] [--force] --all | QUBE...',
  flags: `${CHOOSING} wait force`,
  async run(invocation) {
    const { admin, has } = invocation;
    const force = has('force') || has('all');
    // A netvm may be named before its clients, so it is tried again once they are down.
    let left = (await chosenQubes(invocation)).filter(({ state }) => state !== 'Halted');
    while (left.length > 0) {
      const tried = await Promise.allSettled(
        left.map((qube) =>
          has('wait')
            ? haltQube(admin, qube, { force })
            : admin.call('admin.vm.Shutdown', qube.name, force ? 'force' : ''),
        ),
      );
      const failure = tried.find((result) => result.status === 'rejected');
      if (failure && tried.every(({ status }) => status === 'rejected')) throw failure.reason;
      left = left.filter((_, index) => tried[index]?.status === 'rejected');
    }
  },
};
