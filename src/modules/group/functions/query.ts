import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { getentArgs, rootArg } from '../../../system/accounts/args.ts';
import { accountNames, groupInfo } from '../../../system/accounts/info.ts';

export const info = defineFunction({
  effect: 'reads',
  summary: "A group's id and members; empty if there is no such group.",
  args: { name: arg.string("The group's name.").required(), root: rootArg },
  run: async ({ name }, { host }) => (await groupInfo(host, name)) ?? {},
});

export const getent = defineFunction({
  effect: 'reads',
  summary: 'What `group.info` gives, for every group.',
  args: getentArgs,
  async run(_args, { host }) {
    const groups = await Promise.all((await accountNames(host, 'group')).map((name) => groupInfo(host, name)));
    return groups.filter((group) => group !== undefined);
  },
});
