import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import type { Host } from '../../../engine/host/host.ts';
import { GECOS_FIELDS, joinGecos, type UserInfo } from '../../../system/accounts/info.ts';
import { isFolder, makeFolders } from '../../../system/files/paths.ts';
import { flags, runChecked } from '../../../system/tool.ts';
import type { AccountChange, UserArgs } from './args.ts';

/** `groups` are the ones asked for that exist, or nothing if the state leaves groups alone. */
export async function addUser(host: Host, given: UserArgs, groups: readonly string[] | undefined): Promise<void> {
  const { name, usergroup } = given;
  const ownGroup = (usergroup ?? groups?.includes(name)) ? await host.group(name) : undefined;
  const gid = given.gid ?? ownGroup?.gid;
  const options = flags({
    '--uid': given.uid,
    '--non-unique': !given.unique && given.uid !== undefined,
    '--gid': gid,
    '--user-group': gid === undefined && usergroup === true,
    '--no-user-group': gid === undefined && usergroup === false,
    '--groups': groups?.join(',') || undefined,
    '--home-dir': given.home,
    [given.createhome ? '--create-home' : '--no-create-home']: true,
    '--shell': given.shell,
    '--system': given.system,
    '--no-log-init': given.nologinit,
    '--comment': joinGecos(given) || undefined,
  });
  await runChecked(host, ['useradd', ...options, name]);
}

function refuseIdChange(id: 'uid' | 'gid', from: number, to: number | string): never {
  throw new QctlError(`Changing ${id} (${from} -> ${to}) not permitted`, {
    hint: `Set allow_${id}_change: True to change it. Files outside the home keep their old ${id}.`,
  });
}

/** The other groups that the user must be given, if they are not the present ones. */
async function groupsToSet(
  host: Host,
  given: UserArgs,
  user: UserInfo,
  asked: readonly string[],
): Promise<string[] | undefined> {
  const primaries = await Promise.all([host.group(user.gid), host.group(given.gid ?? user.gid)]);
  const isPrimary = (group: string): boolean => primaries.some((primary) => primary?.name === group);
  const have = user.groups.filter((group) => !isPrimary(group));
  const kept = have.filter((group) => !given.remove_groups || group === user.name);
  const wanted = [...new Set([...kept, ...asked.filter((group) => group !== primaries[1]?.name)])].sort();
  return wanted.join() === have.join() ? undefined : wanted;
}

/** What must change in /etc/passwd and /etc/group, and the home folder. */
export async function accountSteps(
  host: Host,
  given: UserArgs,
  user: UserInfo,
  groups: readonly string[] | undefined,
): Promise<AccountChange[]> {
  const { name, uid, shell, home = user.home } = given;
  const steps: AccountChange[] = [];
  const modify = (sets: AccountChange['sets'], ...options: string[]): number =>
    steps.push({ sets, run: () => runChecked(host, ['usermod', ...options, name]) });

  if (uid !== undefined && uid !== user.uid) {
    if (!given.allow_uid_change) refuseIdChange('uid', user.uid, uid);
    modify({ uid }, `--uid=${uid}`, ...flags({ '--non-unique': !given.unique }));
  }
  const gid = given.usergroup && (await host.group(name)) ? name : given.gid;
  const gidNumber = typeof gid === 'string' ? (await host.group(gid))?.gid : gid;
  if (gid !== undefined && gidNumber !== user.gid) {
    if (!given.allow_gid_change) refuseIdChange('gid', user.gid, gid);
    modify({ gid }, `--gid=${gid}`);
  }
  const newGroups = groups && (await groupsToSet(host, { ...given, gid }, user, groups));
  if (newGroups) modify({ groups: newGroups }, '--groups', newGroups.join(','));
  if (home !== user.home) modify({ home }, `--home=${home}`);
  if (given.createhome && !(await isFolder(host, home))) {
    const run = async (): Promise<void> => {
      await makeFolders(host, home, { mode: 0o755 });
      await host.setAttributes(home, { uid: uid ?? user.uid, gid: gidNumber ?? user.gid });
    };
    steps.push({ sets: { homeDoesNotExist: home }, run });
  }
  if (shell && shell !== user.shell) modify({ shell }, `--shell=${shell}`);

  const fields = GECOS_FIELDS.filter((field) => given[field] !== undefined && given[field] !== user[field]);
  const gecos = Object.fromEntries(fields.map((field) => [field, given[field]]));
  if (fields.length > 0) modify(gecos, '--comment', joinGecos({ ...user, ...gecos }));
  return steps;
}
