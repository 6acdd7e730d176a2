import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { decodeSource, type Source } from '../../base/source.ts';
import type { FileServer, ServedFile } from '../fileserver/file-server.ts';

/** Bytes in one module, or in a JSON file that it imports. */
export const MAX_CODE_BYTES = 16 * 1024 * 1024;

/** It may also match in a comment or a string, which costs only a look at the roots. */
const RELATIVE_IMPORT = /\b(?:from|import|require)\s*\(?\s*(['"])(\.\.?\/[^'"\n]*)\1/g;

/** A file of code with all that it imports, so that it can be run later without waiting. */
export interface CodeFile {
  readonly served: ServedFile;
  /** A file that cannot be read fails only when it is used. */
  readonly source: Source | QctlError;
  readonly imports: ReadonlyMap<string, CodeFile>;
}

async function readCode(files: FileServer, served: ServedFile): Promise<Source | QctlError> {
  if (served.size > MAX_CODE_BYTES) {
    return new QctlError(`the file is larger than ${MAX_CODE_BYTES} bytes`, { location: { file: served.source } });
  }
  try {
    return decodeSource(await files.read(served), served.source);
  } catch (error) {
    if (error instanceof QctlError) return error;
    throw error;
  }
}

function candidatesFor(wanted: string): string[] {
  if (/\.(ts|json)$/.test(wanted)) return [wanted];
  return wanted.endsWith('.js') ? [wanted.replace(/js$/, 'ts')] : [`${wanted}.ts`, path.posix.join(wanted, 'index.ts')];
}

async function findImport(files: FileServer, from: ServedFile, specifier: string): Promise<ServedFile | undefined> {
  const wanted = path.posix.join(path.posix.dirname(from.path), specifier);
  for (const candidate of wanted.startsWith('../') ? [] : candidatesFor(wanted)) {
    const found = await files.find(from.saltenv, candidate);
    if (found) return found;
  }
  return undefined;
}

/** Fetches a file and its relative imports from the roots. It runs none of them. */
export async function fetchCode(
  files: FileServer,
  served: ServedFile,
  fetched = new Map<string, CodeFile>(),
): Promise<CodeFile> {
  const known = fetched.get(served.path);
  if (known) return known;
  const [source, imports] = [await readCode(files, served), new Map<string, CodeFile>()];
  const file = { served, source, imports };
  fetched.set(served.path, file);
  if (source instanceof QctlError || !served.path.endsWith('.ts')) return file;
  for (const [, , specifier = ''] of source.text.matchAll(RELATIVE_IMPORT)) {
    const found = await findImport(files, served, specifier);
    if (found) imports.set(specifier, await fetchCode(files, found, fetched));
  }
  return file;
}
