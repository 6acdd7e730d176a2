import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import { defineState } from '../../../engine/context/define-state.ts';
import type { Plan } from '../../../engine/context/plan.ts';
import { runCommand } from '../run.ts';
import { renderCommand } from '../template.ts';
import { commandStateArgs, planCommand } from './plan-command.ts';

const args = { ...commandStateArgs, template: arg.string('Render the command and `cwd` with this engine: jinja.') };

function plan(given: ArgValues<typeof args> & { name: string }, context: Context): Promise<Plan> {
  return planCommand(given, context, async (name) => {
    const { command, cwd } = await renderCommand(context, name, given);
    return runCommand(context, command, { ...given, cwd, python_shell: true, mayShorten: !given.stateful });
  });
}

export const run = defineState({
  summary: 'Run `name` in a shell.',
  details: 'It runs every time, and always counts as a change. Limit it with `unless`, `creates` or `onchanges`.',
  args,
  plan,
  onWatch: plan,
});
