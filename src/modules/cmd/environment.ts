import type { Host } from '../../engine/host/host.ts';
import { DEFAULT_PATH } from '../../engine/host/launch.ts';
import type { CommandOptions } from './args.ts';

export const LOGIN_SECONDS = 30;

const LOCALE_PARTS =
  'CTYPE NUMERIC TIME COLLATE MONETARY MESSAGES PAPER NAME ADDRESS TELEPHONE MEASUREMENT IDENTIFICATION';
const C_LOCALE = Object.fromEntries(
  ['LANGUAGE', ...LOCALE_PARTS.split(' ').map((part) => `LC_${part}`)].map((name) => [name, 'C']),
);

/** What a login gives the user, profile scripts included. Only root can find out. */
async function loginEnvironment(host: Host, user: string, shell: string): Promise<Record<string, string>> {
  if (host.facts.uid !== 0 || !(await host.which('su'))) return {};
  // A profile may print, so the variables come after an empty entry.
  const argv = ['su', '-s', shell, '-c', "printf '\\0\\0'; exec env -0", '-l', '--', user];
  const { stdout } = await host.run(argv, { cwd: '/', timeoutSeconds: LOGIN_SECONDS });
  const entries = stdout.toString().split('\0\0')[1]?.split('\0') ?? [];
  const pairs = entries.map((entry) => /^([^=]+)=(.*)$/s.exec(entry)).filter((pair) => pair !== null);
  return Object.fromEntries(pairs.map(([, name = '', value = '']) => [name, value]));
}

/** The variables that Salt lays over the environment of a command. */
export async function commandEnvironment(
  host: Host,
  options: CommandOptions,
  shell: string,
): Promise<Record<string, string | null>> {
  const { runas, env, prepend_path, reset_system_locale = true } = options;
  const variables: Record<string, string | null> = {
    NOTIFY_SOCKET: null,
    ...(reset_system_locale ? C_LOCALE : {}),
    ...(runas ? await loginEnvironment(host, runas, shell) : {}),
    ...env,
  };
  if (prepend_path) variables.PATH = `${prepend_path}:${variables.PATH ?? host.facts.environment.PATH ?? DEFAULT_PATH}`;
  return variables;
}
