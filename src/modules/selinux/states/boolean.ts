import { defineState, THE_SYSTEM } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged } from '../../../engine/context/plan.ts';
import { persistArg, selinuxBooleans, setBoolean, switchArg } from '../selinux.ts';
import { withoutSemanage } from './too-early.ts';

export const boolean = defineState({
  summary: 'Keep the SELinux boolean `name` on or off.',
  args: { value: switchArg, persist: persistArg },
  strictArgs: true,
  place: ({ persist }) => (persist ? THE_SYSTEM : undefined),
  async plan({ name, value, persist }, context) {
    const early = await withoutSemanage(context, name);
    if (early) return early;
    const found = (await selinuxBooleans(context.host)).get(name);
    if (!found) return failed(`Boolean ${name} is not available`);
    const staleDefault = persist && found.Default !== value;
    if (found.State === value && !staleDefault) return unchanged('Boolean is in the correct state');
    const changes = {
      State: { old: found.State, new: value },
      Default: staleDefault ? { old: found.Default, new: value } : undefined,
    };
    return change({}, () => setBoolean(context.host, name, value, persist).then(() => ({ changes })), {
      would: `Boolean ${name} is set to be changed to ${value}`,
      done: `Boolean ${name} has been set to ${value}`,
    });
  },
});
