import { PyDict } from '../../base/python/dict.ts';
import { PyIterator } from '../../base/python/iterate.ts';
import { PyRange } from '../../base/python/range.ts';
import { str } from '../../base/python/repr.ts';
import { PyFloat, PyObject, PyTuple } from '../../base/python/value.ts';
import type { Span } from './text-set.ts';

/** Letters and digits, or a run of signs that are not those of YAML and JSON. */
const WORD = /[A-Za-z0-9\x80-\uffff]+|[!#-&(-+./;-@\\^-`|~-]{3,}/g;
const ESCAPE = /\\(?:u([\da-f]{4})|x([\da-f]{2})|.)/gi;
const DELIMITER = /[\s"']/;

/** A small number is a length, a count or a status. */
export const isSmallNumber = (data: unknown): boolean => typeof data === 'number' && Math.abs(data) < 1000;

/** Each text in a value or in plain data. It uses up no generator, and a dict that is watched does not notice it. */
export function textsIn(data: unknown, { keys = true, smallNumbers = true } = {}): string[] {
  const [texts, queue] = [[] as string[], new Set([data])];
  const visit = (item: unknown): void => void queue.add(item);
  const visitEntry = (value: unknown, key: unknown): void => void queue.add(keys ? key : null).add(value);
  for (const item of queue) {
    if (!smallNumbers && isSmallNumber(item)) continue;
    if (typeof item === 'string') texts.push(item);
    else if (typeof item === 'number' || typeof item === 'bigint' || item instanceof PyFloat) texts.push(str(item));
    else if (item instanceof Uint8Array) texts.push(Buffer.from(item).toString());
    else if (item instanceof PyDict) PyDict.prototype.forEach.call(item, visitEntry);
    else if (item instanceof PyTuple) visit(item.items);
    else if (item instanceof PyIterator) visit(item.given);
    else if (item instanceof PyObject) {
      if (!item.require && !(item instanceof PyRange)) visit(item.toData?.() ?? item.str());
    } else if (Array.isArray(item) || item instanceof Map) item.forEach(visit);
    else if (typeof item === 'object' && item !== null)
      for (const [key, value] of Object.entries(item)) visitEntry(value, key);
  }
  return texts;
}

const wordsOf = (text: string): string[] => text.match(WORD) ?? [];

/** The words of a text, and those that it has once a parser has read its escapes. */
export function wordsEitherWay(text: string): string[] {
  if (!text.includes('\\')) return wordsOf(text);
  const unescaped = text.replace(ESCAPE, (_, wide?: string, narrow?: string) =>
    String.fromCharCode(parseInt(wide ?? narrow ?? '20', 16)),
  );
  return wordsOf(`${text} ${unescaped}`);
}

/** The lines of a text, trimmed. One such as `}` tells nothing of a longer text that it is part of. */
export function tellingLines(text: string): string[] {
  const lines = text.trim().split(/[\r\n]+/);
  return lines.map((line) => line.trim()).filter((line) => (lines.length > 1 ? /[\p{L}\p{N}]/u.test(line) : line));
}

/** The words of a line that lie outside the spans. */
export function wordsBetween(line: string, spans: readonly Span[]): Span[] {
  const words: Span[] = [];
  let done = 0;
  for (const [start, end] of [...spans, [line.length, line.length] as const]) {
    for (const { 0: word, index } of line.slice(done, start).matchAll(WORD))
      words.push([done + index, done + index + word.length]);
    done = Math.max(done, end);
  }
  return words;
}

/** The part of a line that covers all the spans, out to the next space or quote. */
export function covering(line: string, spans: readonly Span[]): string {
  let [start, end] = spans.reduce(([a, b], [c, d]) => [Math.min(a, c), Math.max(b, d)]);
  while (start > 0 && !DELIMITER.test(line[start - 1]!)) start--;
  while (end < line.length && !DELIMITER.test(line[end]!)) end++;
  return line.slice(start, end);
}
