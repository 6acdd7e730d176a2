import { arg, type ArgValues } from '../../context/arg.ts';
import type { Context } from '../../context/context.ts';
import { defineState } from '../../context/define-state.ts';
import type { Plan } from '../../context/plan.ts';
import { openScript, runScript, scriptArgs } from '../../system/command/script.ts';
import { commandStateArgs, planCommand } from './plan-command.ts';

const args = {
  source: arg.string('The script: a salt:// or http(s) address, or a path on the target. It is `name` unless set.'),
  ...scriptArgs,
  ...commandStateArgs,
};

function plan(given: ArgValues<typeof args> & { name: string }, context: Context): Promise<Plan> {
  return planCommand(given, context, async (name) => {
    const [first = '', rest] = name.split(/ (.*)/s);
    const script = await openScript(context, given.source ?? first, given);
    return runScript(context, script, { ...given, args: given.args || rest, python_shell: true });
  });
}

export const script = defineState({
  summary: 'Copy a script to the target and run it.',
  details: 'Unless `args` is set, the words of `name` after the first are the arguments of the script.',
  args,
  plan,
  onWatch: plan,
});
