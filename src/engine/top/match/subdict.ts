import { PyDict } from '../../../base/python/dict.ts';
import { sequenceItems } from '../../../base/python/iterate.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { traverse } from '../../../language/traverse.ts';

/** Compares a value, in lower case, with what is left of the expression. */
export type Compare = (text: string, pattern: string) => boolean;

/** A mapping matches `*`, one of its keys, a deeper expression, or `*:` and what any of its values matches. */
function matchesMapping(mapping: PyDict, written: string, compare: Compare): boolean {
  const pattern = written.replace(/^\*:/, '');
  if (pattern === '*' || mapping.has(pattern) || matchesSubdict(mapping, pattern, ':', compare)) return true;
  return pattern !== written && mapping.values().some((value) => matchesValue(value, pattern, compare));
}

function matchesValue(value: Value, pattern: string, compare: Compare): boolean {
  if (value instanceof PyDict) return value.size > 0 && matchesMapping(value, pattern, compare);
  return (sequenceItems(value) ?? [value]).some(
    (member) =>
      (member instanceof PyDict && matchesMapping(member, pattern, compare)) ||
      compare(str(member).toLowerCase(), pattern),
  );
}

/** Matches `a:b:pattern`. A value may hold the delimiter too, so every split into a path and a pattern is tried. */
export function matchesSubdict(data: PyDict, expression: string, delimiter: string, compare: Compare): boolean {
  const parts = expression.split(delimiter);
  for (let split = parts.length - 1; split > 0; split--) {
    const path = parts.slice(0, split).join(delimiter);
    const found = path === '*' ? data : traverse(data, path, delimiter);
    const pattern = path === '*' ? expression : parts.slice(split).join(delimiter);
    if (found !== undefined && matchesValue(found, pattern, compare)) return true;
  }
  return false;
}
