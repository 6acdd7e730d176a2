import { diagnosticsOf } from '../base/diagnostics/diagnostic.ts';
import { formatDiagnostic } from '../base/diagnostics/format.ts';
import { toValue } from '../base/python/data.ts';
import { dumpJson } from '../base/python/json.ts';
import { parseCommandLine } from './command-line.ts';
import { COMMANDS } from './commands.ts';

let isPrinted = false;

/** For a command that prints its own document, however it ends. */
export function leaveOutErrorDocument(): void {
  isPrinted = true;
}

/** With `--out=json`, a program that reads stdout gets its document even where the command line is what is wrong. */
export async function printErrorDocument(argv: readonly string[], error: unknown): Promise<void> {
  const line = parseCommandLine(argv, { skipBadFlags: true });
  // The words after `sandbox` may be another program's.
  if (isPrinted || argv[0] === 'sandbox' || line.value('out')?.toLowerCase() !== 'json') return;
  const errors = diagnosticsOf(error);
  const command = await COMMANDS.get(line.words[0] ?? '')?.load();
  const document = command?.errorDocument?.(errors) ?? { local: errors.map(formatDiagnostic) };
  process.stdout.write(`${dumpJson(toValue(document), { indent: 4 })}\n`);
}
