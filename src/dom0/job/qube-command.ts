import type { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { onAbort } from '../../base/async/aborts.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { printable } from '../../base/diagnostics/printable.ts';
import { shellQuote } from '../../base/python/shlex.ts';
import type { Site } from '../../engine/context/site.ts';
import { callService } from './qrexec.ts';

type Output = Writable & { readonly isTTY?: boolean };

export interface CommandStreams {
  /** Without one, the command's input is empty. */
  readonly stdin?: Readable;
  readonly stdout: Output;
  readonly stderr: Output;
}

/** A qube's raw bytes go only to a pipe or a file. A terminal gets them as printable text. */
async function* filtered(from: Readable, to: Output): AsyncGenerator<Buffer | string> {
  if (!to.isTTY) yield* from as AsyncIterable<Buffer>;
  else for await (const text of from.setEncoding('utf8') as AsyncIterable<string>) yield printable(text);
}

/** Runs a command in a running qube as its user, and resolves to its exit status. The signal hangs up on it. */
export async function runCommand(
  site: Site,
  qube: string,
  argv: readonly string[],
  { stdin, stdout, stderr }: CommandStreams,
  signal: AbortSignal,
): Promise<number> {
  if (site.folderRoot !== undefined) {
    throw new QctlError(`no command can run in ${qube}: the qubes of this sandbox are plain folders on this machine`, {
      hint: 'Create the sandbox as root, which gives each qube a system of its own.',
    });
  }
  const shell = await callService(site, qube, 'qubes.VMShell', 'DEFAULT');
  const hangUp = (): void => void shell.end();
  const unlisten = onAbort(signal, hangUp);
  shell.stdin.write(`exec ${argv.map(shellQuote).join(' ')}\n`);
  if (stdin) stdin.pipe(shell.stdin);
  else shell.stdin.end();
  const show = (from: Readable, to: Output): Promise<void> =>
    pipeline(filtered(from, to), to, { end: false }).catch(hangUp);
  const [status] = await Promise.all([shell.exited, show(shell.stdout, stdout), show(shell.stderr, stderr)]);
  unlisten();
  stdin?.unpipe(shell.stdin).pause();
  await shell.end();
  return status;
}
