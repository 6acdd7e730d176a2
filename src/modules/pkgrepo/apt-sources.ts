import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Host } from '../../engine/host/host.ts';
import { dropIns, readLines } from '../../system/config-file.ts';
import { formatStanza, stanzaEntries } from './deb822.ts';

export const SOURCES_LIST = '/etc/apt/sources.list';

/** One line of a sources.list, or what would be one of a `.sources` file. */
export interface AptSource {
  readonly disabled: boolean;
  readonly type: string;
  /** What stands in square brackets, such as `arch` and `signed-by`. */
  readonly options: ReadonlyMap<string, string>;
  readonly uri: string;
  readonly dist: string;
  readonly comps: readonly string[];
  readonly comment: string;
}

export interface SourcesFile {
  readonly path: string;
  readonly lines: readonly string[];
}

export interface SourceEntry {
  readonly source: AptSource;
  /** The lines of its file with another source in its place, or with none. */
  readonly replacedBy: (source: AptSource | undefined) => string[];
}

export const isDeb822 = (path: string): boolean => path.endsWith('.sources');

const LINE = /^(#+\s*)?(deb(?:-src)?)\s+(?:\[([^\]]*)\]\s*)?([\w+-]+:\S+)\s+([^\s#]+)([^#]*)(?:#\s*(.*))?$/;

const words = (text: string): string[] => text.match(/\S+/g) ?? [];

function parseSource(line: string): AptSource | undefined {
  const [, hash, type, brackets = '', uri = '', dist = '', comps = '', comment = ''] = LINE.exec(line.trim()) ?? [];
  if (!type) return undefined;
  const options = new Map(words(brackets).map((word) => [word.replace(/=.*/, ''), word.replace(/^[^=]*=?/, '')]));
  return { disabled: hash !== undefined, type, options, uri, dist, comps: words(comps), comment };
}

export function requireSource(line: string): AptSource {
  const source = line.trim().includes('\n') ? undefined : parseSource(line);
  if (source) return source;
  const hint = "With apt, name is a line such as 'deb [signed-by=KEY] https://example.org/debian bookworm main'.";
  throw new QctlError('name is not a well-formed apt source', { hint });
}

export function formatSource({ disabled, type, options, uri, dist, comps, comment }: AptSource): string {
  const brackets = options.size > 0 && `[${Array.from(options, (pair) => pair.join('=')).join(' ')}]`;
  return [disabled && '#', type, brackets, uri, dist, ...comps, comment && `# ${comment}`].filter(Boolean).join(' ');
}

/** Whether two lines are about the same repository, whatever their options. */
export function overlaps(a: AptSource, b: AptSource): boolean {
  const place = ({ type, uri, dist }: AptSource): string => `${type} ${uri.replace(/\/+$/, '')} ${dist}`;
  return place(a) === place(b) && (a.comps.length === 0 || a.comps.some((comp) => b.comps.includes(comp)));
}

export function entriesOf({ path, lines }: SourcesFile): SourceEntry[] {
  if (isDeb822(path)) return stanzaEntries(lines);
  return lines.flatMap((line, at): SourceEntry[] => {
    const source = parseSource(line);
    const replacedBy = (next: AptSource | undefined): string[] =>
      lines.toSpliced(at, 1, ...(next ? [formatSource(next)] : []));
    return source ? [{ source, replacedBy }] : [];
  });
}

/** The lines of a file with one more source at its end. */
export function withSource({ path, lines }: SourcesFile, source: AptSource): string[] {
  if (!isDeb822(path)) return [...lines, formatSource(source)];
  return [...lines, ...(lines.at(-1)?.trim() ? [''] : []), ...formatStanza(source)];
}

export async function readSources(host: Host, also?: string): Promise<SourcesFile[]> {
  const found = await Promise.all(['.list', '.sources'].map((suffix) => dropIns(host, `${SOURCES_LIST}.d`, suffix)));
  const paths = new Set([also ?? SOURCES_LIST, SOURCES_LIST, ...found.flat()]);
  return Promise.all([...paths].map(async (path) => ({ path, lines: await readLines(host, path) })));
}
