import { posix } from 'node:path';
import { cannot } from './errors.ts';
import type { Host, ProcessOptions } from './host.ts';

type EnvironmentChanges = Readonly<Record<string, string | null>>;

export const DEFAULT_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** These describe the session of whoever started qctl, and would mislead a program run as someone else. */
const SESSION_VARIABLE = /^(XDG_|SUDO_|SSH_|DBUS_SESSION_|MAIL$|XAUTHORITY$|GNUPGHOME$)/;

/** Who a command runs as, where that is not the host's own user. */
export interface Identity {
  readonly uid: number;
  readonly gid: number;
  /** Set where the supplementary groups of this user are to be taken on. */
  readonly groupsOf?: string;
}

/** Where a program may be, in the order in which to look. */
export function placesOf(program: string, searchPath = DEFAULT_PATH): string[] {
  const folders = searchPath.split(':').filter(Boolean);
  return program.includes('/') ? [program] : folders.map((folder) => posix.join(folder, program));
}

export function changeVariables(environment: Record<string, string>, variables: EnvironmentChanges): void {
  for (const name in variables) {
    const value = variables[name]!;
    if (value === null) delete environment[name];
    else environment[name] = value;
  }
}

/** The environment and the identity that the options of a command ask for. */
export async function prepareLaunch(
  host: Host,
  program: string,
  options: ProcessOptions,
): Promise<{ environment: Record<string, string>; identity: Identity | undefined }> {
  const { facts } = host;
  const [user, group] = await Promise.all([
    options.user === undefined ? undefined : host.user(options.user),
    options.group === undefined ? undefined : host.group(options.group),
  ]);
  if (options.user !== undefined && !user) throw cannot(`run ${program}`, `there is no user '${options.user}'`);
  if (options.group !== undefined && !group) throw cannot(`run ${program}`, `there is no group '${options.group}'`);

  const [uid, gid] = [user?.uid ?? facts.uid, group?.gid ?? user?.gid ?? facts.gid];
  const switches = uid !== facts.uid || (group !== undefined && gid !== facts.gid);
  if (switches && facts.uid !== 0)
    throw cannot(`run ${program}`, 'only root can run it as another user or group', 'EPERM');

  const environment = options.cleanEnv ? {} : { ...facts.environment };
  if (uid !== facts.uid) for (const name in environment) if (SESSION_VARIABLE.test(name)) delete environment[name];
  if (user) changeVariables(environment, { HOME: user.home, USER: user.name, LOGNAME: user.name, SHELL: user.shell });
  changeVariables(environment, options.env ?? {});
  return { environment, identity: switches ? { uid, gid, groupsOf: user?.name } : undefined };
}
