import { diagnosticsOf, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { toValue, type Data } from '../render/python/data.ts';
import { dumpJson } from '../render/python/json.ts';
import { UsageError, type CommandLine } from './command-line.ts';

/** Throws the error on. With `--out=json`, a program that reads stdout first gets the document that it waits for. */
export function failWithDocument(
  line: CommandLine,
  error: unknown,
  document: (errors: readonly Diagnostic[]) => Data,
): never {
  if (line.value('out')?.toLowerCase() === 'json' && !(error instanceof UsageError)) {
    process.stdout.write(`${dumpJson(toValue(document(diagnosticsOf(error))), { indent: 4 })}\n`);
  }
  throw error;
}
