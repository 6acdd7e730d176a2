import { QctlError } from '../../diagnostics/diagnostic.ts';
import { repr } from '../repr.ts';
import { CONTROL_ESCAPES } from './characters.ts';
import type { ParsedPattern } from './parser.ts';

/** Reads a replacement such as `\1-\g<name>\n`, and gives the function that fills it in from a match's groups. */
export function parseReplacement(
  template: string,
  { groupCount, names }: ParsedPattern,
): (matched: readonly (string | undefined)[]) => string {
  function fail(why: string): never {
    throw new QctlError(`bad replacement ${repr(template)}: ${why}`, { hint: 'Write \\\\ for a plain backslash.' });
  }

  function group(name: string): number {
    const index = /^\d+$/.test(name) ? Number(name) : (names.get(name) ?? fail(`unknown group name '${name}'`));
    return index < groupCount ? index : fail(`invalid group reference ${index}`);
  }

  function unescape(escape: string): string | number {
    if (escape.startsWith('g<')) return group(escape.slice(2, -1));
    if (/^0|^\d{3}/.test(escape)) return String.fromCharCode(parseInt(escape, 8));
    if (/^\d/.test(escape)) return group(escape);
    return CONTROL_ESCAPES.get(escape) ?? (/^[a-z]?$/i.test(escape) ? fail(`bad escape \\${escape}`) : `\\${escape}`);
  }

  const parts = template
    .split(/\\(g<[^>]*>|0[0-7]{0,2}|[0-3][0-7]{2}|\d\d?|[^]?)/)
    .map((part, i) => (i % 2 ? unescape(part) : part));
  return (matched) => parts.map((part) => (typeof part === 'number' ? (matched[part] ?? '') : part)).join('');
}
