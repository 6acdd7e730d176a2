import { constants } from 'node:os';
import { PassThrough, type Readable } from 'node:stream';
import { within } from '../../base/async/within.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Program } from '../../protocol/from-worker/program.ts';
import { signalGroup } from '../host/process-group.ts';

export interface ProgramOptions {
  /** In place of qctl's own environment. */
  readonly env?: Readonly<Record<string, string>>;
}

/** Node discards the output of a child that exits unread, so it is drawn into a stream of our own at once. */
function held(output: Readable): Readable {
  const stream = new PassThrough();
  output.on('close', () => stream.end()).pipe(stream, { end: false });
  return stream;
}

/** Starts a program in a session of its own, so that it has no terminal and hears no Ctrl-C. */
export async function startProgram(
  file: string,
  args: readonly string[],
  { env }: ProgramOptions = {},
): Promise<Program> {
  const { execa } = await import('execa');
  const child = execa(file, args, {
    cwd: '/',
    detached: true,
    env,
    extendEnv: !env,
    buffer: false,
    reject: false,
  });
  const { pid, stdin } = child;
  if (pid === undefined) throw new QctlError(`cannot run ${file} (${(await child).code ?? 'it did not start'})`);
  const [stdout, stderr] = [held(child.stdout), held(child.stderr)];
  stdin.on('error', () => undefined);
  const exited = new Promise<number>((resolve) => {
    child.once('exit', (status, signal) => resolve(signal ? 128 + constants.signals[signal] : (status ?? 1)));
  });
  async function end(graceSeconds = 0): Promise<void> {
    stdin.destroy();
    const ended = graceSeconds > 0 ? await within(graceSeconds, exited) : (child.exitCode ?? child.signalCode) !== null;
    if (!ended) signalGroup(pid!, 'SIGKILL');
    await exited;
    for (const output of [child.stdout, child.stderr]) output.destroy();
  }
  return { stdin, stdout, stderr, exited, end };
}
