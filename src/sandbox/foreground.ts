import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { childrenOf, sendSignal } from './processes.ts';

const PASSED_ON = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGWINCH', 'SIGCONT'] as const;

export interface ForegroundCommand {
  readonly argv: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly cwd?: string;
  /** The first program only waits for its child, which is the one to signal. */
  readonly forks: boolean;
}

/**
 * Runs a command on this process's streams, and resolves to its exit status. It gets a session of its own, so a signal
 * reaches it exactly once, through this process, whether the terminal sent it or `kill` did.
 */
export function runInForeground({
  argv: [program = '', ...args],
  env,
  cwd,
  forks,
}: ForegroundCommand): Promise<number> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { env, cwd, stdio: 'inherit', detached: true });
    const passOn = (signal: NodeJS.Signals): void => {
      if (child.pid === undefined) return;
      const inner = forks && signal !== 'SIGCONT' ? childrenOf(child.pid) : [];
      sendSignal(inner.length > 0 ? inner : [child.pid], signal);
    };
    const suspend = (): void => {
      passOn('SIGSTOP');
      process.kill(process.pid, 'SIGSTOP');
    };
    for (const signal of PASSED_ON) process.on(signal, passOn);
    process.on('SIGTSTP', suspend);
    child.on('error', ({ code }: NodeJS.ErrnoException) => reject(new QctlError(`cannot run ${program} (${code})`)));
    child.on('exit', (status, signal) => {
      for (const name of PASSED_ON) process.off(name, passOn);
      process.off('SIGTSTP', suspend);
      resolve(status ?? 128 + constants.signals[signal ?? 'SIGKILL']);
    });
  });
}
