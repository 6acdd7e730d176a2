import type { Value } from './value.ts';

export interface PyMatch {
  /** Offsets in the JavaScript string. */
  readonly start: number;
  readonly end: number;
  /** The whole match, then each group. */
  readonly groups: readonly (string | undefined)[];
  readonly named: ReadonlyMap<string, string | undefined>;
  /** Fills in `\1` and `\g<name>`. */
  expand(template: string): string;
}

export interface PyPattern {
  search(text: string): PyMatch | undefined;
  match(text: string): PyMatch | undefined;
  fullmatch(text: string): PyMatch | undefined;
  findAll(text: string): PyMatch[];
  /** Python's `subn`; a count of 0 means all. */
  replace(
    text: string,
    replacement: string | ((match: PyMatch) => string),
    count?: number,
  ): { text: string; count: number };
}

export const RE = { IGNORECASE: 2, MULTILINE: 8, DOTALL: 16, UNICODE: 32, VERBOSE: 64, ASCII: 256 } as const;

export function compilePattern(_pattern: string, _flags = 0): PyPattern {
  throw new Error('not built yet');
}
/** Flags as Salt's states take them: a number, a name, or a list of either. */
export function parseFlags(_flags: Value): number {
  throw new Error('not built yet');
}
/** Python's `re.escape`. */
export function escapePattern(_text: string): string {
  throw new Error('not built yet');
}
