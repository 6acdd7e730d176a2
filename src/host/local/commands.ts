import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { cannot, TOO_MUCH_OUTPUT } from '../errors.ts';
import type { Host, RunOptions, RunResult } from '../host.ts';
import { DEFAULT_PATH, prepareLaunch, type Identity } from '../launch.ts';
import { KILL_GRACE_SECONDS, MAX_OUTPUT_BYTES } from '../limits.ts';
import { CommandOutput } from '../output.ts';
import { describe } from './read.ts';

const LONGEST_TIMER_MS = 2 ** 31 - 1;

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

export function findProgram(program: string, searchPath = DEFAULT_PATH): string | undefined {
  const folders = searchPath.split(':').filter(Boolean);
  return (program.includes('/') ? [program] : folders.map((folder) => path.join(folder, program))).find(isProgram);
}

function signalGroup(leader: number, signal: NodeJS.Signals): void {
  try {
    process.kill(-leader, signal);
  } catch {
    // The group has already ended.
  }
}

/** Node can set a child's user but not its supplementary groups, so util-linux does both. */
function becoming({ uid, gid, groupsOf }: Identity): string[] {
  const groups = groupsOf === undefined ? '--keep-groups' : '--init-groups';
  return [findProgram('setpriv') ?? 'setpriv', `--reuid=${uid}`, `--regid=${gid}`, groups, '--'];
}

/** Behind a wrapper, a program that cannot start would look like one that failed, so this is checked first. */
function checkStartable(program: string, cwd: string | undefined, searchPath: string | undefined): void {
  if (cwd !== undefined && describe(cwd, true)?.kind !== 'directory') {
    throw cannot(`run ${program}`, `there is no folder ${cwd} to run it in`, 'ENOENT');
  }
  const file = program.includes('/') ? path.resolve(cwd ?? '.', program) : program;
  if (findProgram(file, searchPath)) return;
  if (file.includes('/') && describe(file, true)) throw cannot(`run ${program}`, 'Permission denied', 'EACCES');
  throw cannot(`run ${program}`, 'No such file or directory', 'ENOENT');
}

function underUmask<T>(umask: number | undefined, start: () => T): T {
  if (umask === undefined) return start();
  const before = process.umask(umask);
  try {
    return start();
  } finally {
    process.umask(before);
  }
}

/** The commands of this machine. Each leads a session of its own, away from the terminal and its signals. */
export class LocalCommands {
  readonly #running = new Map<number, () => Promise<void>>();

  constructor(private readonly host: Host) {}

  async run(argv: readonly string[], options: RunOptions): Promise<RunResult> {
    const { cwd, stdin, background, timeoutSeconds } = options;
    const program = argv[0] ?? '';
    const { environment, identity } = await prepareLaunch(this.host, program, options);
    checkStartable(program, cwd, environment.PATH);
    // Node gives a child sockets, on which /dev/stdout cannot be opened, and cannot give two streams the same one.
    const merging = options.mergeStderr ? ['/bin/sh', '-c', 'exec "$@" 2>&1', 'sh'] : [];
    const [file = '', ...args] = [...(identity ? becoming(identity) : []), ...merging, ...argv];
    const { execa } = await import('execa');
    const outputs = background ? 'ignore' : 'pipe';
    const child = underUmask(options.umask, () =>
      execa(file, args, {
        cwd,
        env: environment,
        extendEnv: false,
        detached: true,
        stdio: [stdin === undefined ? 'ignore' : 'pipe', outputs, outputs],
        buffer: false,
        encoding: 'buffer',
        reject: false,
      }),
    );
    const { pid } = child;
    if (pid === undefined) throw (await child).cause;
    child.stdin?.on('error', () => undefined).end(stdin);
    const output = new CommandOutput(options.onOutput);
    if (background) {
      child.unref();
      return { status: 0, pid, timedOut: false, ...output.result() };
    }

    let ending: Promise<void> | undefined;
    const endGroup = async (): Promise<void> => {
      signalGroup(pid, 'SIGTERM');
      await new Promise<void>((resolve) => {
        const grace = setTimeout(resolve, KILL_GRACE_SECONDS * 1000);
        void child.then(() => (clearTimeout(grace), resolve()));
      });
      signalGroup(pid, 'SIGKILL');
      // A process that has left the group may still hold the streams open.
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.destroy();
    };
    const end = (): Promise<void> => (ending ??= endGroup());
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream]?.on('data', (piece: Buffer) => {
        output.add(stream, piece);
        if (output.total > MAX_OUTPUT_BYTES) void end();
      });
    }
    let timedOut = false;
    const expire = (): void => void ((timedOut = true), end());
    const timer = timeoutSeconds ? setTimeout(expire, Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS)) : undefined;

    this.#running.set(pid, end);
    await child;
    clearTimeout(timer);
    await ending;
    this.#running.delete(pid);
    if (output.total > MAX_OUTPUT_BYTES) throw cannot(`run ${program}`, TOO_MUCH_OUTPUT);
    const status = child.exitCode ?? -os.constants.signals[child.signalCode ?? 'SIGKILL'];
    return { status, pid, timedOut, ...output.result() };
  }

  async endAll(): Promise<void> {
    await Promise.all([...this.#running.values()].map((end) => end()));
  }

  /** For the moment of exit, when there is no time to ask. */
  killAll(): void {
    for (const leader of this.#running.keys()) signalGroup(leader, 'SIGKILL');
  }
}
