import { arg } from '../../../engine/context/arg.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { localArg } from '../../../system/accounts/args.ts';
import { isRemote } from '../../../system/accounts/info.ts';
import { flags, operand, runTool, toolFailure } from '../../../system/tool.ts';

export const absent = defineState({
  summary: 'Keep a user from existing.',
  args: {
    purge: arg.flag("Delete the user's home and mail too."),
    force: arg.flag('Go on even if the user is logged in.'),
    local: localArg,
  },
  strictArgs: true,
  place: inTheSystem,
  async plan({ name, purge, force, local }, { host }) {
    const user = await host.user(operand('user name', name));
    if (!user || (local && (await isRemote(host, 'passwd', name)))) return unchanged(`User ${name} is not present`);
    const apply = async (): Promise<Outcome> => {
      const result = await runTool(host, ['userdel', ...flags({ '--remove': purge, '--force': force }), name]);
      // userdel also fails over a home that it could not delete, when the user is gone all the same.
      if (await host.user(name)) throw toolFailure(result);
      const changes: Record<string, string> = {};
      for (const group of user.groups) if (!(await host.group(group))) changes[`${group} group`] = 'removed';
      const trouble = result.status === 0 ? '' : `, but ${toolFailure(result).message}`;
      return {
        failed: trouble !== '',
        changes: { ...changes, [name]: 'removed' },
        comment: `Removed user ${name}${trouble}`,
      };
    };
    return change({}, apply, { would: `User ${name} set for removal` });
  },
});
