import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';

export const user_to_uid = defineFunction({
  effect: 'reads',
  summary: "A user's number, or an empty string where there is no such user.",
  args: { user: arg.string('The name.').required() },
  run: async ({ user }, { host }) => (await host.user(user))?.uid ?? '',
});

export const group_to_gid = defineFunction({
  effect: 'reads',
  summary: "A group's number, or an empty string where there is no such group.",
  args: { group: arg.string('The name.').required() },
  run: async ({ group }, { host }) => (await host.group(group))?.gid ?? '',
});

export const uid_to_user = defineFunction({
  effect: 'reads',
  summary: 'The name of the user with a number, or that number where there is none.',
  args: { uid: arg.integer('The number.').required() },
  run: async ({ uid }, { host }) => (await host.user(uid))?.name ?? uid,
});

export const gid_to_group = defineFunction({
  effect: 'reads',
  summary: 'The name of the group with a number, or that number where there is none.',
  args: { gid: arg.integer('The number.').required() },
  run: async ({ gid }, { host }) => (await host.group(gid))?.name ?? gid,
});
