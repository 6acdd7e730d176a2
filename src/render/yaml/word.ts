// Most plain scalars are a single word. Where it is clear that one ends there, it need not be read letter by letter.

const WORD = /[^ \t\n]+/y;
const WORD_IN_BRACKETS = /[^ \t\n:,[\]{}]+(?=[,\]}]|: )/y;
const NEXT_TEXT = /\n[ \n]*/y;

/** Where a match of the sticky `pattern` at `offset` ends, which is `offset` itself if there is none. */
export function endOfMatch(pattern: RegExp, text: string, offset: number): number {
  pattern.lastIndex = offset;
  return pattern.test(text) ? pattern.lastIndex : offset;
}

/**
 * The end of the plain scalar at `offset` if it is surely one word, or else `offset`. Outside brackets, a line that is
 * indented by `indent` would go on with it.
 */
export function endOfLoneWord(text: string, offset: number, indent: number, inFlow: boolean): number {
  if (inFlow) return endOfMatch(WORD_IN_BRACKETS, text, offset);
  const end = endOfMatch(WORD, text, offset);
  if (text[end - 1] === ':') return end - 1;
  const next = endOfMatch(NEXT_TEXT, text, end);
  return next > end && next - text.lastIndexOf('\n', next - 1) - 1 < indent ? end : offset;
}
