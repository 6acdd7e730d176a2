import { QctlError } from '../diagnostics/diagnostic.ts';
import { compilePattern } from './regex.ts';
import { strip } from './strings.ts';

export interface WrapOptions {
  readonly width: number;
  readonly breakWords: boolean;
  readonly breakHyphens: boolean;
}

const [SPACE, LETTER, ENDING] = ['[ \\t-\\r]', '[^\\d\\W]', `[\\w!"'&.,?]`];
const AFTER_HYPHEN = `(?:(?<=${LETTER}{2}-)|(?<=${LETTER}-${LETTER}-))(?=${LETTER}-?${LETTER})`;
const BEFORE_DASH = `(?<=${ENDING})(?=-{2,}\\w)`;

/** Runs of white space and the words between them, each as its characters. */
function chunksOf(text: string, atHyphens: boolean): string[][] {
  const word = atHyphens ? `${BEFORE_DASH}-+|.+?(?:${AFTER_HYPHEN}|${BEFORE_DASH}|(?=${SPACE}|\\Z))` : `[^ \\t-\\r]+`;
  return compilePattern(`${SPACE}+|${word}`)
    .findAll(text)
    .map(({ groups }) => [...groups[0]!]);
}

const isBlank = (chunk?: readonly string[]): boolean => chunk !== undefined && strip(chunk.join('')) === '';

/** How much of a word that is too long for any line goes into the `room` on this one. */
function breakPoint(word: readonly string[], room: number, atHyphens: boolean): number {
  const hyphen = atHyphens ? word.slice(0, room).lastIndexOf('-') : -1;
  return hyphen > 0 && word.slice(0, hyphen).some((character) => character !== '-') ? hyphen + 1 : room;
}

/** Python's `textwrap.wrap`, with white space left as it is. */
export function wrap(text: string, { width, breakWords, breakHyphens }: WrapOptions): string[] {
  if (width < 1) throw new QctlError(`invalid width ${width}: it must be above 0`);
  const pending = chunksOf(text, breakHyphens).reverse();
  const lines: string[] = [];
  while (pending.length > 0) {
    if (lines.length > 0 && isBlank(pending.at(-1))) pending.pop();
    const line: string[][] = [];
    let room = width;
    while ((pending.at(-1)?.length ?? Infinity) <= room) {
      room -= pending.at(-1)!.length;
      line.push(pending.pop()!);
    }
    const next = pending.at(-1);
    if (next && next.length > width) {
      if (breakWords) line.push(next.splice(0, breakPoint(next, room, breakHyphens)));
      else if (line.length === 0) line.push(pending.pop()!);
    }
    if (isBlank(line.at(-1))) line.pop();
    if (line.length > 0) lines.push(line.flat().join(''));
  }
  return lines;
}
