import { toDict } from '../../../base/python/data.ts';
import { str } from '../../../base/python/repr.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import { defineState, inTheSystem } from '../../../engine/context/define-state.ts';
import { change, failed, unchanged, type Outcome } from '../../../engine/context/plan.ts';
import type { Group, Host } from '../../../engine/host/host.ts';
import { localArg } from '../../../system/accounts/args.ts';
import { groupInfo, isRemote, shadowsRemote } from '../../../system/accounts/info.ts';
import { failureOf, flags, operand, runChecked } from '../../../system/tool.ts';

const args = {
  gid: arg.integer('The group id. A free one, if not given.'),
  local: localArg,
  system: arg.flag("Take a new group's id from the range for system accounts."),
  non_unique: arg.flag('Accept a group id that another group has.'),
  addusers: arg.strings('Users that must be members.'),
  delusers: arg.strings('Users that must not be members.'),
  members: arg.strings('All the members. It cannot be used with `addusers` or `delusers`.'),
};
type GroupArgs = ArgValues<typeof args> & { readonly name: string };

type GroupDifferences = Partial<Pick<GroupArgs, 'gid' | 'addusers' | 'delusers'>>;

function differences({ gid, members, addusers = members, delusers }: GroupArgs, group: Group): GroupDifferences {
  const joining = addusers?.filter((user) => !group.members.includes(user));
  const leaving = group.members.filter((user) => (members ? !members.includes(user) : delusers?.includes(user)));
  return {
    gid: gid === group.gid ? undefined : gid,
    addusers: joining?.length ? joining : undefined,
    delusers: leaving.length > 0 ? leaving : undefined,
  };
}

async function mend(
  host: Host,
  { name, non_unique }: GroupArgs,
  { gid, addusers, delusers }: GroupDifferences,
): Promise<void> {
  if (gid !== undefined)
    await runChecked(host, ['groupmod', ...flags({ '--gid': gid, '--non-unique': non_unique }), name]);
  for (const user of addusers ?? []) await runChecked(host, ['gpasswd', '--add', user, name]);
  for (const user of delusers ?? []) await runChecked(host, ['gpasswd', '--delete', user, name]);
}

async function create(host: Host, given: GroupArgs): Promise<Outcome> {
  const { name, gid } = given;
  const options = flags({
    '--gid': gid,
    '--non-unique': given.non_unique && gid !== undefined,
    '--system': given.system,
  });
  await runChecked(host, ['groupadd', ...options, name]);
  const failure = await failureOf(() => mend(host, given, { addusers: given.members ?? given.addusers }));
  const changes = { ...(await groupInfo(host, name)) };
  if (failure) return failed(`Group ${name} was created, but ${failure}`, changes);
  return { changes, comment: `New group ${name} created` };
}

export const present = defineState({
  summary: 'Keep a group in existence, with the given id and members.',
  args,
  strictArgs: true,
  place: inTheSystem,
  async plan(given, { host }) {
    const { name, gid, addusers, delusers } = given;
    if (given.members && (addusers ?? delusers)) return failed('members cannot be used with addusers or delusers');
    const both = addusers?.find((user) => delusers?.includes(user));
    if (both !== undefined) return failed(`${both} is in both addusers and delusers`);

    const group = await host.group(operand('group name', name));
    if (!group) {
      const holder = gid === undefined || given.non_unique ? undefined : await host.group(gid);
      if (holder) return failed(`Group ${name} is not present but gid ${gid} is already taken by group ${holder.name}`);
      return change({}, () => create(host, given), { would: `Group ${name} set to be added` });
    }
    if (given.local && (await isRemote(host, 'group', name))) return failed(shadowsRemote(name));
    const wanted = differences(given, group);
    const lines = [...toDict(wanted)].map(([key, value]) => `${str(key)}: ${str(value)}\n`);
    if (lines.length === 0) return unchanged(`Group ${name} is present and up to date`);
    const apply = async (): Promise<Outcome> => {
      const failure = await failureOf(() => mend(host, given, wanted));
      if (failure) return failed(failure, { Failed: differences(given, (await host.group(name)) ?? group) });
      const comment = `The following group attributes were changed:\n${lines.join('')}`;
      return { changes: { Final: 'All changes applied successfully' }, comment };
    };
    return change({}, apply, { would: `The following group attributes are set to be changed:\n${lines.join('')}` });
  },
});
