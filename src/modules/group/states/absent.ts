import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import { localArg } from '../../../system/accounts/args.ts';
import { isRemote } from '../../../system/accounts/info.ts';
import { operand, runChecked } from '../../../system/tool.ts';

export const absent = defineState({
  summary: 'Keep a group from existing.',
  args: { local: localArg },
  strictArgs: true,
  place: inTheSystem,
  async plan({ name, local }, { host }) {
    const group = await host.group(operand('group name', name));
    if (!group || (local && (await isRemote(host, 'group', name)))) return unchanged('Group not present');
    const apply = async (): Promise<Outcome> => {
      await runChecked(host, ['groupdel', name]);
      return { changes: { [name]: '' }, comment: `Removed group ${name}` };
    };
    return change({}, apply, { would: `Group ${name} is set for removal` });
  },
});
