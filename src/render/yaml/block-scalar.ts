import type { Source } from '../source.ts';
import type { ScannedScalar } from './flow-scalar.ts';
import { yamlError } from './input.ts';

const HEADER = /[|>](?:([+-])([1-9])?|([1-9])([+-])?)?[ \t]*(?:#[^\n]*)?(?:\n|$)/y;

/** The offset after the spaces at `from`, of which at most `limit` count. */
function afterSpaces(text: string, from: number, limit: number): number {
  let end = from;
  while (text[end] === ' ' && end - from < limit) end++;
  return end;
}

/** The indentation of the first line that has text, or of a longer empty line before it. A tab in it is refused later. */
function detectIndent(text: string, from: number): number {
  for (let start = from, widest = 0; ;) {
    const end = afterSpaces(text, start, Infinity);
    widest = Math.max(widest, end - start);
    if (text[end] !== '\n') return text[end] === '\t' ? widest + 1 : widest;
    start = end + 1;
  }
}

/**
 * Reads a `|` or `>` scalar whose parent is indented by `parent`. This is not left to the `yaml` package, since
 * YAML 1.2 ends these differently: it adds a last line break where the file has none, for one.
 */
export function blockScalar(source: Source, offset: number, parent: number): ScannedScalar {
  const { text } = source;
  HEADER.lastIndex = offset;
  const header = HEADER.exec(text);
  if (!header) {
    const hint = `Start the text on the next line, or put it in quotes if it begins with ${text[offset]}.`;
    throw yamlError(source, offset, `expected a line break after the block indicator ${text[offset]}`, hint);
  }
  const [chomping, stated] = [header[1] ?? header[4], header[2] ?? header[3]];
  let position = offset + header[0].length;
  const indent = stated ? Math.max(parent, 0) + Number(stated) : Math.max(detectIndent(text, position), parent + 1, 1);

  let [value, lastBreak, emptyLines, lastFolds] = ['', '', '', false];
  for (;;) {
    const start = afterSpaces(text, position, indent);
    if (text[start] === '\n') {
      emptyLines += '\n';
      position = start + 1;
      continue;
    }
    const indented = start - position === indent;
    if (!indented && text[start] === '\t') {
      throw yamlError(source, start, 'found a tab character where an indentation space is expected', 'Use spaces.');
    }
    if (!indented || start === text.length) break;
    const folds = text[offset] === '>' && text[start] !== ' ' && text[start] !== '\t';
    const end = text.indexOf('\n', start);
    value += folds && lastFolds ? emptyLines || ' ' : lastBreak + emptyLines;
    value += text.slice(start, end < 0 ? undefined : end);
    [lastBreak, emptyLines, lastFolds] = [end < 0 ? '' : '\n', '', folds];
    position = end < 0 ? text.length : end + 1;
  }
  if (chomping !== '-') value += chomping === '+' ? lastBreak + emptyLines : lastBreak;
  return { value, end: position };
}
