import { toDict } from '../../../base/python/data.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { change, failed, unchanged, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import { commandArgs } from '../args.ts';
import type { CommandEnd } from '../run.ts';
import { statefulArg, statefulOutcome } from './stateful.ts';

export const commandStateArgs = {
  ...commandArgs,
  stateful: statefulArg,
  ignore_timeout: arg.flag('Count a command that `timeout` ended as a success.'),
  root: arg.unsupported('Run `chroot` in the command itself.'),
};

/** Plans to run a command, which always counts as a change unless it is `stateful`. */
export async function planCommand(
  { name, stateful, timeout, ignore_timeout }: ArgValues<typeof commandStateArgs> & { name: string },
  { test }: Context,
  run: (name: string) => Promise<CommandEnd>,
): Promise<Plan> {
  async function outcomeOf(command: string): Promise<Outcome> {
    const { result, timedOut } = await run(command);
    if (timedOut && !ignore_timeout) return failed(`Command "${command}" timed out after ${timeout} seconds`, result);
    if (timedOut) return { changes: { ...result, retcode: 0 } };
    return stateful ? statefulOutcome(result) : { failed: Boolean(result.retcode), changes: result };
  }

  const comments = { would: `Command "${name}" would have been executed`, done: `Command "${name}" run` };
  const apply = (): Promise<Outcome> => outcomeOf(name);
  if (!test || !stateful || !stateful.testName) return { ...change({}, apply, comments), always: true };
  const { changes = {}, comment = '', ...foreseen } = await outcomeOf(stateful.testName);
  if (foreseen.failed) return failed(comment, changes);
  return toDict(changes).size > 0 ? change(changes, apply, { would: comment }) : unchanged(comment);
}
