import type { Readable } from 'node:stream';
import { onAbort } from '../../base/async/aborts.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { shellQuote } from '../../base/python/shlex.ts';
import type { Site } from '../../engine/context/site.ts';
import { showOutput, type OutputStream } from '../../protocol/from-qube.ts';
import { callService } from './qrexec.ts';

export interface CommandStreams {
  /** Without one, the command's input is empty. */
  readonly stdin?: Readable;
  readonly stdout: OutputStream;
  readonly stderr: OutputStream;
}

/** Runs a command in a running qube as its user, and resolves to its exit status. The signal hangs up on it. */
export async function runCommand(
  site: Site,
  qube: string,
  argv: readonly string[],
  { stdin, stdout, stderr }: CommandStreams,
  signal: AbortSignal,
): Promise<number> {
  if (site.whyNoCommands) throw new QctlError(`no command can run in ${qube}: ${site.whyNoCommands}`);
  const shell = await callService(site, qube, 'qubes.VMShell', 'DEFAULT');
  const hangUp = (): void => void shell.end();
  const unlisten = onAbort(signal, hangUp);
  shell.stdin.write(`exec ${argv.map(shellQuote).join(' ')}\n`);
  if (stdin) stdin.pipe(shell.stdin);
  else shell.stdin.end();
  const shown = [showOutput(shell.stdout, stdout), showOutput(shell.stderr, stderr)].map((end) => end.catch(hangUp));
  const [status] = await Promise.all([shell.exited, ...shown]);
  unlisten();
  stdin?.unpipe(shell.stdin).pause();
  await shell.end();
  return status;
}
