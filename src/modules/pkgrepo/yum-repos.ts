import type { Host } from '../../engine/host/host.ts';
import { dropIns, readLines } from '../../system/config-file.ts';

export const REPOS_FOLDER = '/etc/yum.repos.d';

/** One `[section]` of a .repo file, with the lines around it. */
export interface YumRepo {
  readonly path: string;
  readonly before: readonly string[];
  /** From its heading on. */
  readonly lines: readonly string[];
  readonly after: readonly string[];
}

export const isHeading = (line: string): boolean => /^\[.+\]/.test(line);
const isFiller = (line = ''): boolean => /^\s*([#;]|$)/.test(line);

export async function findRepo(host: Host, id: string): Promise<YumRepo | undefined> {
  for (const path of await dropIns(host, REPOS_FOLDER, '.repo')) {
    const all = await readLines(host, path);
    const start = all.findIndex((line) => line.startsWith(`[${id}]`));
    if (start < 0) continue;
    const next = all.findIndex((line, at) => at > start && isHeading(line));
    const end = next < 0 ? all.length : next;
    return { path, before: all.slice(0, start), lines: all.slice(start, end), after: all.slice(end) };
  }
  return undefined;
}

/** Where a key is. Its value may go on over indented lines. */
function span(lines: readonly string[], key: string): { start: number; end: number } | undefined {
  const start = lines.findIndex((line) => /^(\w[^=\s]*)\s*=/.exec(line)?.[1] === key);
  let end = start + 1;
  while (/^\s+[^\s#;]/.test(lines[end] ?? '')) end++;
  return start < 0 ? undefined : { start, end };
}

export function optionOf(lines: readonly string[], key: string): string | undefined {
  const found = span(lines, key);
  const text = found && lines.slice(found.start, found.end).map((line) => line.trim());
  return text?.join('\n').replace(/^[^=]*=\s*/, '');
}

/** The section with a key set, or without it if there is no value. */
export function withOption(lines: readonly string[], key: string, value: string | undefined): string[] {
  const last = lines.findLastIndex((line) => !isFiller(line)) + 1;
  const { start, end } = span(lines, key) ?? { start: last, end: last };
  const written = value === undefined ? [] : `${key}=${value.replaceAll('\n', '\n ')}`.split('\n');
  return lines.toSpliced(start, end - start, ...written);
}
