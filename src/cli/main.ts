import { describeError } from '../base/diagnostics/format.ts';
import { printable } from '../base/diagnostics/printable.ts';
import { letGoOfClosedTerminal } from './closed-terminal.ts';
import { UsageError } from './command-line.ts';
import { dispatch } from './dispatch.ts';

let outputLost = false;

// A closed pipe or terminal must not end a run that has qubes to clean up after.
process.on('exit', letGoOfClosedTerminal);
process.stderr.on('error', () => undefined);
process.stdout.on('error', ({ code }: NodeJS.ErrnoException) => {
  if (code === 'EPIPE' || outputLost) return;
  outputLost = true;
  process.stderr.write(`qctl: the output could not be written (${code})\n`);
  process.exitCode ||= 1;
});

const argv = process.argv.slice(2);

async function fail(error: unknown): Promise<void> {
  process.stderr.write(`qctl: ${printable(describeError(error))}\n`);
  process.exitCode = error instanceof UsageError ? 2 : 1;
  await (await import('./error-document.ts')).printErrorDocument(argv, error);
}

// Should the run ever come to a halt without an answer, that is no success.
process.exitCode = 1;
dispatch(argv).then((status) => (process.exitCode = status || Number(outputLost)), fail);
