import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import type { Options, ResultPromise } from 'execa';
import { within } from '../../base/async/within.ts';
import { tooMuchOutput } from '../../engine/host/errors.ts';
import type { Host, ProcessOptions, CommandExit } from '../../engine/host/host.ts';
import { prepareLaunch, type Identity } from '../../engine/host/launch.ts';
import { KILL_GRACE_SECONDS } from '../../engine/host/limits.ts';
import { CommandOutput } from '../../engine/host/output.ts';
import { Pipes, type Pipe } from './pipes.ts';
import { signalGroup } from './process-group.ts';
import { checkStartable, findProgram } from './programs.ts';

/** Passes stdin through a real pipe, so that the program can open /dev/stdin. */
const FEEDING = ['/bin/sh', '-c', '/bin/cat 2>/dev/null | "$@"', 'sh'];

/** Node can set a child's user but not its supplementary groups, so util-linux does both. */
function becoming({ uid, gid, groupsOf }: Identity): string[] {
  const groups = groupsOf === undefined ? '--keep-groups' : '--init-groups';
  return [findProgram('setpriv') ?? 'setpriv', `--reuid=${uid}`, `--regid=${gid}`, groups, '--'];
}

function start(
  { execa }: typeof import('execa'),
  [file = '', ...args]: string[],
  env: Record<string, string>,
  options: ProcessOptions,
  pipes: Pipe[],
): ResultPromise {
  const [stdout = 'ignore', stderr = stdout] = pipes.map((pipe) => pipe.writer);
  const stdin = options.stdin?.length ? 'pipe' : 'ignore';
  const umask = options.umask === undefined ? undefined : process.umask(options.umask);
  try {
    // execa takes any descriptor, though its types list only the first ten.
    const stdio = [stdin, stdout, stderr] as Options['stdio'];
    return execa(file, args, { cwd: options.cwd, env, extendEnv: false, detached: true, reject: false, stdio });
  } finally {
    if (umask !== undefined) process.umask(umask);
    for (const pipe of pipes) fs.closeSync(pipe.writer);
  }
}

/** The commands of this machine. Each leads a session of its own, away from the terminal and its signals. */
export class LocalCommands {
  /** How to end each running command, by its process ID. */
  readonly #running = new Map<number, () => Promise<void>>();
  readonly #pipes = new Pipes();

  constructor(private readonly host: Host) {}

  async run(argv: readonly string[], given: ProcessOptions): Promise<CommandExit> {
    const options = given.background ? { ...given, stdin: undefined } : given;
    const [program = ''] = argv;
    const { environment, identity } = await prepareLaunch(this.host, program, options);
    checkStartable(program, options.cwd, environment.PATH);
    const wrapped = [...(identity ? becoming(identity) : []), ...(options.stdin?.length ? FEEDING : []), ...argv];
    const library = await import('execa');
    const pipes = await this.#pipes.open(options.background || options.discardOutput ? 0 : options.mergeStderr ? 1 : 2);
    const output = new CommandOutput(options);
    try {
      const child = start(library, wrapped, environment, options, pipes);
      const { pid } = child;
      if (pid === undefined) throw (await child).cause;
      child.stdin?.on('error', () => undefined).end(options.stdin);
      if (options.background) child.unref();
      const timedOut = !options.background && (await this.#attend(child, pid, pipes, output, options.timeoutSeconds));
      if (output.total > output.limit) throw tooMuchOutput(program, output.limit);
      const status = child.signalCode ? -os.constants.signals[child.signalCode] : (child.exitCode ?? 0);
      return { status, pid, timedOut, ...output.result() };
    } finally {
      for (const { reader } of pipes) reader.destroy();
    }
  }

  /** Collects the output until the command has ended, and says whether it ran out of time. */
  async #attend(
    child: ResultPromise,
    pid: number,
    pipes: Pipe[],
    output: CommandOutput,
    seconds?: number,
  ): Promise<boolean> {
    const exited = new Promise((resolve) => child.once('exit', resolve));
    let ending: Promise<void> | undefined;
    const endGroup = async (): Promise<void> => {
      signalGroup(pid, 'SIGTERM');
      await within(KILL_GRACE_SECONDS, exited);
      signalGroup(pid, 'SIGKILL');
      // A process that has left the group may still hold the pipes open.
      for (const { reader } of pipes) reader.destroy();
    };
    const end = (): Promise<void> => (ending ??= endGroup());
    for (const [index, { reader }] of pipes.entries()) {
      reader.on('data', (piece: Buffer) => {
        output.add(index === 0 ? 'stdout' : 'stderr', piece);
        if (output.total > output.limit) void end();
      });
    }
    this.#running.set(pid, end);
    const finished = Promise.all([exited, ...pipes.map(({ reader }) => once(reader, 'close'))]);
    const timedOut = seconds ? !(await within(seconds, finished)) : false;
    if (timedOut) void end();
    await finished;
    await ending;
    this.#running.delete(pid);
    return timedOut;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#running.values()].map((end) => end()));
    this.#pipes.close();
  }

  /** For the moment of exit, when there is no time to ask. */
  killAll(): void {
    for (const leader of this.#running.keys()) signalGroup(leader, 'SIGKILL');
  }
}
