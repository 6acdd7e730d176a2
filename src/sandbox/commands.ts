import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { DEFAULT_PATH } from '../engine/host/launch.ts';

/** The user's PATH may lack the sbin folders, where pivot_root and ip are. */
export const fullPath = (): string => `${DEFAULT_PATH}:${process.env.PATH ?? ''}`;

/** Always quoted, so that no word can be taken for a keyword or an assignment. */
export const shellWord = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

/** Runs one of the machine's programs to its end, which no Ctrl-C cuts short, and resolves to what it printed. */
export function runProgram(program: string, ...args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    const env = { ...process.env, PATH: fullPath() };
    const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'pipe'], detached: true });
    let [stdout, stderr] = ['', ''];
    child.stdout.setEncoding('utf8').on('data', (text: string) => (stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    child.on('error', (error) => reject(new QctlError(error.message)));
    child.on('close', (status, signal) => {
      if (status === 0) resolve(stdout);
      else reject(new QctlError(stderr.trim() || `${program} ended with ${signal ?? `status ${status}`}`));
    });
  });
}

/** Runs a program with these streams, and resolves to its exit status. */
export function statusOf(program: string, args: readonly string[], stdio: 'inherit' | 'ignore'): Promise<number> {
  return new Promise((resolve, reject) => {
    spawn(program, args, { stdio })
      .on('error', reject)
      .on('exit', (status) => resolve(status ?? 255));
  });
}

/** Copies what is in a folder, with owners, modes and links. */
export async function copyTree(from: string, to: string): Promise<void> {
  fs.mkdirSync(to, { recursive: true });
  if (fs.existsSync(from)) await runProgram('cp', '-a', '--reflink=auto', '--', `${from}/.`, to);
}

export async function removeTree(folder: string): Promise<void> {
  if (!fs.lstatSync(folder, { throwIfNoEntry: false })) return;
  const remove = (): Promise<string> => runProgram('rm', '-rf', '--one-file-system', '--', folder);
  // A state may have left folders that their owner cannot write in.
  await remove().catch(() => runProgram('chmod', '-R', 'u+rwX', '--', folder).then(remove));
}
