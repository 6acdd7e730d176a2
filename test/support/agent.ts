import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout } from 'node:timers/promises';

/** A channel to a program on this machine. With `bash`, it is what `qubes.VMShell` is in a qube. */
export function channelTo(argv = ['bash'], env = {}) {
  const child = spawn(argv[0], argv.slice(1), { env: { ...process.env, ...env } });
  child.stdin.on('error', () => undefined);
  return {
    child,
    write: (bytes) => child.stdin.write(bytes),
    end: () => child.stdin.end(),
    stdout: child.stdout,
    stderr: child.stderr,
    exited: new Promise((resolve) => child.on('exit', (status) => resolve(status ?? 255))),
  };
}

/** Waits until the condition holds, and fails if it never does. */
export async function eventually(holds) {
  for (let tries = 0; !holds(); tries++) {
    if (tries > 2000) throw new Error(`never came true: ${holds}`);
    await setTimeout(10);
  }
}

/** A process that has ended, but that nobody has waited for, is not alive. */
export function isAlive(pid) {
  try {
    return !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

/** The process has a file of this folder open, whether that has a name there or not. */
export function holdsFileIn(pid, folder) {
  try {
    return fs
      .readdirSync(`/proc/${pid}/fd`)
      .some((fd) => fs.readlinkSync(`/proc/${pid}/fd/${fd}`).startsWith(`${folder}/`));
  } catch {
    return false;
  }
}
