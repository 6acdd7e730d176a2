import { fnmatch } from '../../base/python/fnmatch.ts';
import { compilePattern } from '../../base/python/regex.ts';

export interface PathFilter {
  readonly include_pat?: readonly string[];
  readonly exclude_pat?: readonly string[];
}

function matches(name: string, pattern: string): boolean {
  return pattern.startsWith('E@') ? Boolean(compilePattern(pattern.slice(2)).search(name)) : fnmatch(name, pattern);
}

/** A pattern is a glob, or a regular expression after `E@`. Excluding wins. */
export function passes(name: string, { include_pat = [], exclude_pat = [] }: PathFilter): boolean {
  const included = !include_pat.some(Boolean) || include_pat.some((pattern) => matches(name, pattern));
  return included && !exclude_pat.some((pattern) => matches(name, pattern));
}
