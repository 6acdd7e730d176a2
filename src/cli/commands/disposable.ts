import { printable } from '../../base/diagnostics/printable.ts';
import { INTERRUPTED } from '../../dom0/report/result.ts';
import { asksForDryRun } from '../../dom0/run/calls.ts';
import { openDisposable } from '../../dom0/run/disposable.ts';
import { splitKeywords } from '../call-arguments.ts';
import { UsageError, type CommandLine } from '../command-line.ts';
import { reportedRun } from '../reported-run.ts';

export function run(line: CommandLine): Promise<number> {
  const { positional, keywords } = splitKeywords(line.words.slice(1));
  const [sls, stray] = positional;
  if (sls === undefined && line.tail.length === 0)
    throw new UsageError(
      'disposable needs an SLS to apply, a command, or both',
      'For example: qctl disposable viewer -- ls',
    );
  if (stray !== undefined) {
    throw new UsageError(
      `disposable cannot tell what '${stray}' is`,
      "Join SLS names with commas, and put '--' before a command.",
    );
  }
  const [from, keep, command] = [line.value('from'), line.has('keep'), line.tail];
  const call = { fn: 'state.apply', args: sls === undefined ? [] : [sls], keywords };
  if (command.length > 0 && asksForDryRun(call))
    throw new UsageError('a command has no dry run', "Leave out test=True, or all that follows '--'.");
  if (sls === undefined && keywords.size > 0)
    throw new UsageError('KEY=VALUE is for states, and no SLS is named', "A command's own words go after '--'.");

  const kind = {
    title: `disposable ${sls}`,
    defaultFormat: 'highstate',
    hasQubes: sls !== undefined,
    leavesStdout: true,
  } as const;
  return reportedRun(line, kind, async ({ options, finish }) => {
    const qube = await openDisposable({ ...options, from, keep });
    let status: number;
    let faults: string[];
    try {
      status = finish(sls === undefined ? { outcomes: [], errors: [], exitCode: 0 } : await qube.apply(call));
      if (status === 0 && command.length > 0) status = await qube.run(command, process);
    } finally {
      faults = await qube.close();
      for (const fault of faults) process.stderr.write(`qctl: ${printable(fault)}\n`);
      if (keep) process.stdout.write(`${qube.name}\n`);
    }
    return options.stop.aborted ? INTERRUPTED : status || Number(faults.length > 0);
  });
}
