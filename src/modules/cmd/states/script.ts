import { formatDiagnostic } from '../../../base/diagnostics/format.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { defineState, type StateContext } from '../../../engine/context/define-state.ts';
import { failed, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import { MissingSourceError } from '../../../system/files/source.ts';
import { extraVariables, isTemplated } from '../../../system/files/template.ts';
import { openScript, runScript, scriptArgs } from '../script.ts';
import { commandStateArgs, planCommand } from './plan-command.ts';

const args = {
  source: arg.string('The script: a salt:// or http(s) address, or a path on the target. It is `name` unless set.'),
  ...scriptArgs,
  ...commandStateArgs,
};

/** How Salt reports a script that is not there. */
function missingScript(error: unknown): Outcome {
  if (!(error instanceof MissingSourceError)) throw error;
  return failed(formatDiagnostic(error), { pid: 0, retcode: 1, stdout: '', stderr: '', cache_error: true });
}

async function plan(given: ArgValues<typeof args> & { name: string }, context: StateContext): Promise<Plan> {
  const planned = await planCommand(given, context, async (name) => {
    const [first = '', rest] = name.split(/ (.*)/s);
    const script = await openScript(context, given.source ?? first, given, extraVariables(args, context.state.low));
    return runScript(context, script, {
      ...given,
      args: given.args || rest,
      python_shell: true,
      mayShorten: !given.stateful,
    });
  });
  return planned.kind === 'change'
    ? { ...planned, apply: () => Promise.resolve(planned.apply()).catch(missingScript) }
    : planned;
}

export const script = defineState({
  summary: 'Copy a script to the target and run it.',
  details: 'Unless `args` is set, the words of `name` after the first are the arguments of the script.',
  args,
  takesVariables: isTemplated,
  plan,
  onWatch: plan,
});
