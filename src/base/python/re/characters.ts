import { SPACES } from '../text.ts';

/** Whether a character, given by its code point, is one of a kind. */
export type CharacterTest = (code: number) => boolean;

export const CONTROL_ESCAPES: ReadonlyMap<string, string> = new Map(
  Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\\': '\\' }),
);

const ASCII_CLASSES = { d: /\d/, s: /[ \t-\r]/, w: /\w/ };
const UNICODE_CLASSES = { d: /\p{Nd}/u, s: new RegExp(`[${SPACES}]`), w: /[\p{L}\p{N}_]/u };
const LAST_CASED = 0x1e943;

export function remembered(test: CharacterTest): CharacterTest {
  const known: (boolean | undefined)[] = [];
  return (code) => (known[code] ??= test(code));
}

/** `\d`, `\s` and `\w`, or their opposites for a capital. */
export function category(letter: string, ascii: boolean): CharacterTest {
  const kind = letter.toLowerCase() as keyof typeof ASCII_CLASSES;
  const members = (ascii ? ASCII_CLASSES : UNICODE_CLASSES)[kind];
  return remembered((code) => members.test(String.fromCodePoint(code)) === (letter === kind));
}

export function lower(code: number, ascii: boolean): number {
  return ascii && code > 127 ? code : String.fromCodePoint(code).toLowerCase().codePointAt(0)!;
}

export function range(low: number, high: number): CharacterTest {
  return (code) => low <= code && code <= high;
}

/** For Python, two characters differ only in case if their lower cases have the same upper case, as `i` and `ı` do. */
export function rangeInAnyCase(low: number, high: number, ascii: boolean): CharacterTest {
  const fold = (code: number): string | number =>
    ascii ? lower(code, true) : String.fromCodePoint(lower(code, false)).toUpperCase();
  const folded = new Set(Array.from({ length: Math.min(high, LAST_CASED) - low + 1 }, (_, i) => fold(low + i)));
  return remembered((code) => (low <= code && code <= high) || folded.has(fold(code)));
}
