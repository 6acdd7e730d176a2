import { execa } from 'execa';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { PythonLoader } from '../../engine/host/python.ts';
import { attachLoader, LOADER_COMMAND } from '../../protocol/from-python/loader.ts';
import { MAX_TURN_BYTES } from '../../protocol/from-python/messages.ts';
import { signalGroup } from './process-group.ts';
import { checkStartable } from './programs.ts';

/** Starts the loader of a tree's Python on this machine. While it runs, `running` holds the way to end it. */
export function startPython(env: Record<string, string>, running: Set<() => void>): Promise<PythonLoader> {
  const [program, ...args] = LOADER_COMMAND;
  checkStartable(program, undefined, env.PATH);
  const options = { env, extendEnv: false, detached: true, reject: false, buffer: false, stderr: 'ignore' } as const;
  const child = execa(program, args, options);
  const pieces = child.stdout[Symbol.asyncIterator]() as AsyncIterator<Buffer, undefined>;
  const close = (): void => {
    if (running.delete(close) && child.pid !== undefined) signalGroup(child.pid, 'SIGKILL');
  };
  running.add(close);
  void child.once('exit', close);
  child.stdin.on('error', () => undefined);

  async function exchange(line: Buffer): Promise<Buffer> {
    child.stdin.write(line);
    const read: Buffer[] = [];
    for (let size = 0; size <= MAX_TURN_BYTES && read.at(-1)?.at(-1) !== 0x0a;) {
      const piece = (await pieces.next().catch(() => undefined))?.value;
      if (!piece) break;
      read.push(piece);
      size += piece.length;
    }
    return Buffer.concat(read);
  }
  const distrust = (problem: string): Error => new QctlError(`Python sent what qctl cannot accept: ${problem}`);
  return attachLoader({ exchange, close, distrust });
}
