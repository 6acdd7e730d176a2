import { hexEscape } from '../../base/python/repr.ts';
import { implicitTag } from './schema.ts';

const SPECIAL = /[^\n -~\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;
const LINE_BREAK = /[\n\r\x85\u2028\u2029]/;
const BLOCK_INDICATOR = /^(?:---|\.\.\.|[#,[\]{}&*!|>'"%@`]|[-?](?: |$))|:(?: |$)| #/;
const FLOW_INDICATOR = /[,?[\]{}:]/;
const ESCAPED = '\0\x07\b\t\n\v\f\r\x1b"\\\x85\xa0\u2028\u2029';
const ESCAPE_LETTERS = '0abtnvfre"\\N_LP';

export interface Placement {
  readonly inFlow: boolean;
  /** Before a `:` on the same line, where the text cannot be folded. */
  readonly isKey: boolean;
  readonly allowUnicode: boolean;
}

/** Where a scalar is written to. */
export interface Page {
  /** True once the line is longer than the width. */
  readonly isFull: boolean;
  write(text: string): void;
  lineBreak(character?: string): void;
  /** Goes to the current indentation, on a new line where need be. */
  indent(): void;
}

export const hasLineBreak = (text: string): boolean => LINE_BREAK.test(text);

function quoteFor(text: string, { inFlow, allowUnicode }: Placement): '' | "'" | '"' {
  const special = SPECIAL.test(text) || (!allowUnicode && /[^\n -~]/.test(text));
  if (special || / [\n\u2028\u2029]|[\n\u2028\u2029] /.test(text)) return '"';
  const ambiguous = implicitTag(text) !== 'str' || BLOCK_INDICATOR.test(text) || (inFlow && FLOW_INDICATOR.test(text));
  return ambiguous || hasLineBreak(text) || /^ | $/.test(text) ? "'" : '';
}

function escape(character: string, allowUnicode: boolean): string {
  const code = character.codePointAt(0)!;
  const printable = !SPECIAL.test(character) && !hasLineBreak(character) && (allowUnicode || code < 0x80);
  if (printable && character !== '"' && character !== '\\') return character;
  if (ESCAPED.includes(character)) return `\\${ESCAPE_LETTERS[ESCAPED.indexOf(character)]}`;
  return hexEscape(code).replace(/[a-f]/g, (digit) => digit.toUpperCase());
}

/** Writes a string so that it reads back as one, in the style that libyaml picks and folded where it folds. */
export function writeString(page: Page, text: string, placement: Placement): void {
  const quote = quoteFor(text, placement);
  page.write(quote);
  for (const { 0: piece, index } of text.matchAll(
    quote === '"' ? / +|[^]/gu : / +|[\n\u2028\u2029]+|[^ \n\u2028\u2029]+/g,
  )) {
    if (piece.startsWith(' ')) {
      const inside = index > 0 && index < text.length - 1;
      const folds = !placement.isKey && page.isFull && inside && (piece.length === 1 || quote === '"');
      if (folds) page.indent();
      page.write(!folds ? piece : piece.length > 1 ? `\\${piece.slice(1)}` : '');
    } else if (quote === '"') {
      page.write(escape(piece, placement.allowUnicode));
    } else if (hasLineBreak(piece)) {
      for (const character of piece.startsWith('\n') ? `\n${piece}` : piece) page.lineBreak(character);
      page.indent();
    } else {
      page.write(quote ? piece.replaceAll("'", "''") : piece);
    }
  }
  page.write(quote);
}
