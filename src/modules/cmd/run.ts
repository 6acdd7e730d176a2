import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { str } from '../../base/python/repr.ts';
import { shellSplit } from '../../base/python/shlex.ts';
import type { Context } from '../../engine/context/context.ts';
import { CommandSetUpError } from '../../engine/host/errors.ts';
import { HostError, type Host, type ProcessOptions } from '../../engine/host/host.ts';
import { isFolder } from '../../system/files/paths.ts';
import type { CommandOptions } from './args.ts';
import { commandEnvironment } from './environment.ts';

/** What Salt's `cmd.run_all` returns. A command left in the background has no status. */
export type RunAllResult = { pid: number; retcode: number | null; stdout: string; stderr: string };

export interface CommandEnd {
  readonly result: RunAllResult;
  readonly timedOut: boolean;
}

/** A home is not looked at first, which would cost each command a round trip. */
async function workingFolder(host: Host, { cwd, runas }: CommandOptions): Promise<string> {
  const user = runas ? await host.user(runas) : undefined;
  if (runas && !user) throw new CommandSetUpError(`User '${runas}' is not available`);
  const folder = cwd || (user?.home ?? host.facts.environment.HOME ?? '/');
  if (!cwd) return folder.startsWith('/') ? folder : '/';
  if (cwd.startsWith('/') && (await isFolder(host, cwd))) return cwd;
  throw new CommandSetUpError(`Desired working directory "${cwd}" is not available`, {
    hint: cwd.startsWith('/') ? undefined : 'Give cwd as an absolute path.',
  });
}

function decoderFor({ output_encoding, rstrip = true }: CommandOptions): (bytes: Buffer) => string {
  const trimmed = (text: string): string => (rstrip ? text.trimEnd() : text);
  if (output_encoding === undefined) return (bytes) => trimmed(bytes.toString());
  try {
    const decoder = new TextDecoder(output_encoding.replace(/^latin[-_]1$/i, 'latin1'), { ignoreBOM: true });
    return (bytes) => trimmed(decoder.decode(bytes));
  } catch {
    throw new QctlError(`output_encoding: there is no encoding '${output_encoding}'`);
  }
}

function argvOf(command: string | readonly string[], shell: string, useShell = false): readonly string[] {
  if (useShell) return [shell, '-c', typeof command === 'string' ? command : command.join(' ')];
  return typeof command === 'string' ? shellSplit(command) : command;
}

/** Runs a command as Salt's `cmd` module does: from the user's home, in the C locale, with its output trimmed. */
export async function runCommand(
  context: Context,
  command: string | readonly string[],
  options: CommandOptions = {},
): Promise<CommandEnd> {
  const { host, grains, emit } = context;
  const { stdin, timeout, hide_output, success_retcodes = [], success_stdout = [], success_stderr = [] } = options;
  const shell = options.shell || str(grains.get('shell') ?? '/bin/sh');
  const decode = decoderFor(options);
  const [cwd, hasShell] = await Promise.all([workingFolder(host, options), !options.shell || host.which(shell)]);
  if (!hasShell) throw new CommandSetUpError(`The shell ${shell} is not available`);

  const quiet = hide_output || options.output_loglevel === 'quiet';
  const argv = argvOf(command, shell, options.python_shell);
  const how: ProcessOptions = {
    cwd,
    env: await commandEnvironment(host, options, shell),
    cleanEnv: options.clean_env,
    stdin: options.stdin_raw_newlines ? stdin : stdin?.replaceAll('\\n', '\n'),
    user: options.runas || undefined,
    group: options.group || undefined,
    umask: options.umask,
    timeoutSeconds: timeout,
    mergeStderr: options.redirect_stderr,
    discardOutput: hide_output && success_stdout.length + success_stderr.length === 0,
    mayShorten: options.mayShorten,
    background: options.bg,
    onOutput: quiet ? undefined : (line) => emit({ type: 'output', line }),
  };
  const ran = await host.run(argv, how).catch(async (error: unknown) => {
    const isHomeless =
      !options.cwd && error instanceof HostError && error.code === 'ENOENT' && !(await isFolder(host, cwd));
    if (isHomeless) return host.run(argv, { ...how, cwd: '/' });
    throw error;
  });

  const { pid, status, timedOut } = ran;
  const [stdout, stderr] = [decode(ran.stdout), decode(ran.stderr)];
  const excused =
    success_retcodes.includes(status) ||
    success_stdout.some((text) => stdout.includes(text)) ||
    success_stderr.some((text) => stderr.includes(text));
  const retcode = options.bg ? null : timedOut ? 1 : excused ? 0 : status;
  if (hide_output) return { result: { pid, retcode, stdout: '', stderr: '' }, timedOut };
  const shown = typeof command === 'string' ? command : command.join(' ');
  const notice = timedOut ? `${stdout && '\n'}${shown} : Timed out after ${timeout} seconds` : '';
  return { result: { pid, retcode, stdout: stdout + notice, stderr }, timedOut };
}
