import { arg } from '../../../../engine/context/arg.ts';
import type { Context } from '../../../../engine/context/context.ts';
import { defineState, type StateDefinition } from '../../../../engine/context/define-state.ts';
import { change, unchanged, type Plan } from '../../../../engine/context/plan.ts';
import type { AdminClient } from '../../../../qubesd/client.ts';
import { findQube, listQubes, type Qube } from '../../../../qubesd/qubes.ts';
import { startWithNetvms } from '../../../../qubesd/start.ts';
import { flagsArg } from '../args.ts';
import { haltQube, isPreloaded } from '../halt.ts';
import { foresee, subjectOf, type SubjectQube } from '../subject.ts';
import { runQubesToolOrFail } from '../tools.ts';

/** As in Qubes, a change of power is not listed under `changes`, so it sets off no `onchanges`. */
function powerChange(context: Context, qube: SubjectQube, state: string, apply: () => Promise<unknown>): Plan {
  foresee(context, qube.name, { ...qube, state });
  const comments = { would: `${qube.name} would be ${state}`, done: `${qube.name} is now ${state}` };
  return change({}, async () => void (await apply()), comments);
}

const leftAlone = ({ name, state }: SubjectQube): Plan => unchanged(`[SKIP] ${name} is ${state}`);

export const start = defineState({
  summary: 'Start a qube, or unpause it.',
  dom0Only: true,
  args: {
    drive: arg.string('A drive to boot from, as qvm-start takes it.'),
    hddisk: arg.string('The same, as a hard disk.'),
    cdrom: arg.string('The same, as a CD-ROM.'),
    flags: flagsArg({ 'install-windows-tools': 'attach the CD of Qubes Windows Tools.' }, ['debug']),
    'custom-config': arg.unsupported('Qubes no longer starts a qube from a configuration file.'),
  },
  async plan({ name, drive, hddisk, cdrom, flags }, context) {
    const drives = Object.entries({ drive, hddisk, cdrom }).flatMap(([key, value]) =>
      value ? [`--${key}=${value}`] : [],
    );
    const options = [...drives, ...[...flags.read(context)].map((flag) => `--${flag}`)];
    const qube = await subjectOf(context, name);
    if (qube.state === 'Running') return leftAlone(qube);
    return powerChange(context, qube, 'Running', () => {
      if (qube.state === 'Paused') return qube.admin.call('admin.vm.Unpause', name);
      const withTool = (): Promise<unknown> => runQubesToolOrFail(context, ['qvm-start', ...options, name]);
      return startWithNetvms(qube.admin, name, options.length > 0 ? withTool : undefined);
    });
  },
});

async function withoutPreloaded(admin: AdminClient): Promise<Qube[]> {
  const qubes = await listQubes(admin);
  const preloaded = await Promise.all(qubes.map((qube) => isPreloaded(admin, qube)));
  return qubes.filter((_qube, index) => !preloaded[index]);
}

export const shutdown = defineState({
  summary: 'Halt a qube, and wait for it. One that takes longer than its `shutdown_timeout` is killed.',
  dom0Only: true,
  args: {
    exclude: arg.strings('Qubes that the flag `all` leaves running.').default([]),
    flags: flagsArg({
      force: 'halt it although other qubes use its network.',
      kill: 'kill it.',
      all: 'halt every qube but the preloaded disposables.',
      wait: 'wait for it, as is always done.',
    }),
  },
  async plan({ name, exclude, ...args }, context) {
    const flags = args.flags.read(context);
    const qube = await subjectOf(context, name);
    const how = { force: flags.has('force') || flags.has('all'), kill: flags.has('kill') };
    const candidates = flags.has('all') ? await withoutPreloaded(qube.admin) : [qube];
    const awake = candidates.filter(
      (one) => one.state !== 'Halted' && one.klass !== 'AdminVM' && !exclude.includes(one.name),
    );
    if (awake.length === 0) return leftAlone(qube);
    return powerChange(context, qube, 'Halted', async () => {
      for (const one of awake) if (await findQube(qube.admin, one.name)) await haltQube(qube.admin, one, how);
    });
  },
});

function simplePower(summary: string, method: string, from: (state: string) => boolean, to: string): StateDefinition {
  return defineState({
    summary,
    dom0Only: true,
    args: {},
    async plan({ name }, context) {
      const qube = await subjectOf(context, name);
      return from(qube.state) ? powerChange(context, qube, to, () => qube.admin.call(method, name)) : leftAlone(qube);
    },
  });
}

export const kill = simplePower('Stop a qube at once.', 'admin.vm.Kill', (state) => state !== 'Halted', 'Halted');

export const pause = simplePower('Pause a running qube.', 'admin.vm.Pause', (state) => state === 'Running', 'Paused');

export const unpause = simplePower(
  'Let a paused qube go on.',
  'admin.vm.Unpause',
  (state) => state === 'Paused',
  'Running',
);
