import { shellSplit } from '../../../../base/python/shlex.ts';
import { arg } from '../../../../engine/context/arg.ts';
import type { Context } from '../../../../engine/context/context.ts';
import { defineState } from '../../../../engine/context/define-state.ts';
import { change } from '../../../../engine/context/plan.ts';
import { listQubes } from '../../../../qubesd/qubes.ts';
import { startWithNetvms } from '../../../../qubesd/start.ts';
import { forgetRecord } from '../../../changed/records.ts';
import { HistoryStore } from '../../../history/store.ts';
import { flagsArg } from '../args.ts';
import { foresee, subjectOf, type SubjectQube } from '../subject.ts';
import { runQubesTool, type ToolOutcome } from '../tools.ts';

/** The command may change anything, so `--changed` must not skip the qubes that it reaches. */
async function forgetReached({ dom0, settings }: Context, qube: SubjectQube, all: boolean): Promise<void> {
  const store = new HistoryStore({ site: dom0!.site, settings });
  const reached = all ? (await listQubes(qube.admin)).filter(({ state }) => state !== 'Halted') : [qube];
  for (const { name } of reached) forgetRecord(store, name);
}

export const run = defineState({
  summary: 'Run a command in a qube with qvm-run, every time.',
  details:
    "The qube's output goes into the comment, with its control characters replaced. As in Qubes, `changes` is empty.",
  dom0Only: true,
  args: {
    cmd: arg
      .strings('The command. It is split into words; quote all of it to have a shell in the qube read it.')
      .required(),
    user: arg.string('The user to run it as.'),
    localcmd: arg.string("A command in dom0 that is connected to the command's input and output."),
    'color-output': arg.string("The colour that qvm-run marks the qube's output with."),
    exclude: arg.strings('Qubes that the flag `all` leaves out.').default([]),
    flags: flagsArg(
      {
        auto: 'start the qube first, as is always done.',
        'pass-io': "keep the command's output.",
        nogui: 'do not wait for a graphical session.',
        all: 'run it in every running qube.',
        'filter-escape-chars': 'filter the output, as is always done.',
        'no-filter-escape-chars': 'give `localcmd` the raw output. What qctl shows is filtered all the same.',
        'no-color-output': 'do not colour the output.',
      },
      ['tray', 'pause', 'unpause'],
    ),
  },
  async plan({ name, cmd, exclude, flags, ...options }, context) {
    const switches = [...flags.read(context)].filter((flag) => flag !== 'auto');
    const qube = await subjectOf(context, name);
    const argv = [
      'qvm-run',
      ...switches.map((flag) => `--${flag}`),
      ...Object.entries(options).flatMap(([key, value]) => (value ? [`--${key}=${value}`] : [])),
      ...exclude.map((other) => `--exclude=${other}`),
      ...(switches.includes('all') ? [] : [name]),
      ...shellSplit(cmd.join(' ')),
    ];
    foresee(context, name, { ...qube, state: 'Running' });
    const apply = async (): Promise<ToolOutcome> => {
      await forgetReached(context, qube, switches.includes('all'));
      if (qube.state === 'Halted' && !switches.includes('all')) await startWithNetvms(qube.admin, name);
      const tool = await runQubesTool(context, argv);
      const { status, stdout, stderr } = tool;
      const heading = status === 0 ? argv.join(' ') : `${argv.join(' ')} exited with ${status}`;
      return { failed: status !== 0, comment: [heading, stdout, stderr].filter(Boolean).join('\n'), tool };
    };
    return { ...change({}, apply, { would: `${argv.join(' ')} would be run` }), always: true };
  },
});
