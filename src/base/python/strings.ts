import { QctlError } from '../diagnostics/diagnostic.ts';
import { checkTextLength, repeatText } from './limits.ts';
import { codePoints, SPACES } from './text.ts';

const SPACE = new RegExp(`[${SPACES}]`);
const WORD = new RegExp(`[^${SPACES}]+`, 'g');
// eslint-disable-next-line no-control-regex -- Python ends a line at the file, group and record separators too.
const LINE_END = /(\r\n|[\n-\r\x1c-\x1e\x85\u2028\u2029])/;

export const isSpace = (character: string): boolean => SPACE.test(character);

/** Python's `strip`, `lstrip` and `rstrip`. */
export function strip(text: string, characters?: string, side: 'left' | 'right' | 'both' = 'both'): string {
  const points = codePoints(text);
  const strips = (character: string): boolean => characters?.includes(character) ?? isSpace(character);
  let [start, end] = [0, points.length];
  while (side !== 'right' && start < end && strips(points[start]!)) start++;
  while (side !== 'left' && start < end && strips(points[end - 1]!)) end--;
  const kept = points.slice(start, end);
  return typeof kept === 'string' ? kept : kept.join('');
}

export function split(text: string, separator?: string, most = -1): string[] {
  if (separator === '') throw new QctlError('empty separator');
  if (separator === undefined) {
    const words = [...text.matchAll(WORD)];
    const rest = words[most];
    return rest ? [...words.slice(0, most).map(String), text.slice(rest.index)] : words.map(String);
  }
  const parts = text.split(separator);
  return most < 0 || most >= parts.length ? parts : [...parts.slice(0, most), parts.slice(most).join(separator)];
}

export const reversed = (text: string): string => [...text].reverse().join('');

export function splitFromRight(text: string, separator?: string, most = -1): string[] {
  return split(reversed(text), separator && reversed(separator), most)
    .map(reversed)
    .reverse();
}

export function splitLines(text: string, keepEnds = false): string[] {
  const parts = text.split(LINE_END);
  const lines: string[] = [];
  for (let i = 0; i < parts.length; i += 2) {
    if (i + 1 < parts.length || parts[i]) lines.push(parts[i]! + (keepEnds ? (parts[i + 1] ?? '') : ''));
  }
  return lines;
}

export function joinTexts(parts: readonly string[], separator: string): string {
  checkTextLength(parts.reduce((sum, part) => sum + part.length + separator.length, 0));
  return parts.join(separator);
}

export function replace(text: string, old: string, replacement: string, most = -1): string {
  const parts = old === '' ? ['', ...text, ''] : text.split(old);
  if (most >= 0 && most < parts.length) parts.push(parts.splice(most).join(old));
  return joinTexts(parts, replacement);
}

export function capitalize(text: string): string {
  const [first = ''] = text;
  const [upper = '', ...more] = first.toUpperCase();
  return upper + more.join('').toLowerCase() + text.slice(first.length).toLowerCase();
}

export const titleCase = (text: string): string => text.replace(/\p{Cased}+/gu, capitalize);
export const isLower = (text: string): boolean => /\p{Lowercase}/u.test(text) && !/[\p{Uppercase}\p{Lt}]/u.test(text);
export const isUpper = (text: string): boolean => /\p{Uppercase}/u.test(text) && !/[\p{Lowercase}\p{Lt}]/u.test(text);

/** Python's `ljust`, `rjust` and `center`. */
export function justify(text: string, width: number, side: 'left' | 'right' | 'center', fill = ' '): string {
  if (codePoints(fill).length !== 1) throw new QctlError('the fill character must be exactly one character long');
  const missing = Math.max(0, width - codePoints(text).length);
  const before = side === 'left' ? 0 : side === 'right' ? missing : Math.floor(missing / 2) + (missing & width & 1);
  return repeatText(fill, before) + text + repeatText(fill, missing - before);
}

export function expandTabs(text: string, size: number): string {
  let column = 0;
  return text.replace(/[^]/gu, (character) => {
    const written = character !== '\t' ? character : size > 0 ? repeatText(' ', size - (column % size)) : '';
    column = '\r\n'.includes(character) ? 0 : column + codePoints(written).length;
    return written;
  });
}
