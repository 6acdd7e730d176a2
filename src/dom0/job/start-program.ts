import { spawn, type ChildProcess, type ChildProcessByStdio } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { PassThrough, type Readable, type Writable } from 'node:stream';
import { within } from '../../base/async/within.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Program } from '../../protocol/from-worker/program.ts';
import { signalGroup } from '../host/process-group.ts';

export interface ProgramOptions {
  /** In place of qctl's own environment. */
  readonly env?: Readonly<Record<string, string>>;
  /** An open file that the program gets as its descriptor 3. */
  readonly descriptor?: number;
}

type Child = ChildProcessByStdio<Writable, Readable, Readable>;
type Failure = { readonly code?: string };

/** Node discards the output of a child that exits unread, so it is drawn into a stream of our own at once. */
function held(output: Readable): Readable {
  const stream = new PassThrough();
  output.on('close', () => stream.end()).pipe(stream, { end: false });
  return stream;
}

/** A session of its own, so that a program has no terminal and hears no Ctrl-C. */
export const APART = { cwd: '/', detached: true } as const;

/** Starts one of dom0's own tools. Not through execa, which takes longer to load than they take to run. */
export function startProgram(file: string, args: readonly string[], options: ProgramOptions = {}): Promise<Program> {
  const extra = options.descriptor === undefined ? [] : [options.descriptor];
  const child = spawn(file, args, { ...APART, stdio: ['pipe', 'pipe', 'pipe', ...extra], env: options.env });
  return programOf(file, child, () => once(child, 'error').then(([error]) => error as Failure));
}

/** Takes charge of a child that was started `APART`. `failure` tells why it did not start. */
export async function programOf(
  file: string,
  started: ChildProcess,
  failure: () => Promise<Failure>,
): Promise<Program> {
  const child = started as Child;
  const { pid, stdin } = child;
  if (pid === undefined) throw new QctlError(`cannot run ${file} (${(await failure()).code ?? 'it did not start'})`);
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
