import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { getentArgs, rootArg } from '../../../system/accounts/args.ts';
import { accountNames, userInfo } from '../../../system/accounts/info.ts';

const name = arg.string("The user's name.").required();

export const info = defineFunction({
  effect: 'reads',
  summary: "A user's ids, groups, home, shell and full name; empty if there is no such user.",
  args: { name, root: rootArg },
  run: async ({ name }, { host }) => (await userInfo(host, name)) ?? {},
});

export const list_groups = defineFunction({
  effect: 'reads',
  summary: 'The names of all groups that a user is in.',
  args: { name },
  run: async ({ name }, { host }) => (await userInfo(host, name))?.groups ?? [],
});

export const primary_group = defineFunction({
  effect: 'reads',
  summary: "The name of a user's primary group.",
  args: { name },
  async run({ name }, { host }) {
    const user = await host.user(name);
    if (!user) throw new QctlError(`there is no user '${name}'`);
    return (await host.group(user.gid))?.name ?? user.gid;
  },
});

export const list_users = defineFunction({
  effect: 'reads',
  summary: 'The names of all users, sorted.',
  args: { root: rootArg },
  run: async (_args, { host }) => (await accountNames(host, 'passwd')).sort(),
});

export const getent = defineFunction({
  effect: 'reads',
  summary: 'What `user.info` gives, for every user.',
  args: getentArgs,
  async run(_args, { host }) {
    const users = await Promise.all((await accountNames(host, 'passwd')).map((name) => userInfo(host, name)));
    return users.filter((user) => user !== undefined);
  },
});
