import { CST, Lexer } from 'yaml';
import type { Source } from '../../base/source.ts';
import { MAX_YAML_DEPTH, QUOTE_HINT, tooDeep, yamlError } from './input.ts';

/** Words, signs and runs of spaces in one document. Ten thousand states take about half a million. */
export const MAX_YAML_TOKENS = 2_000_000;

const BLOCK_HEADER_BELOW = / *\n[ \n]*(?=[|>])/y;

/** Where the lexer is to start, and where the tokens so far end. */
interface LexerRestart {
  readonly from: number;
  readonly done: number;
}

function isCutShort(token: string): boolean {
  if (token[0] === "'") return !token.slice(1).replaceAll("''", '').endsWith("'");
  if (token[0] === '"') return !token.slice(1).replace(/\\[^]/g, '').endsWith('"');
  return token === CST.FLOW_END;
}

function neverClosed(source: Source, offset: number): Error {
  const sign = source.text[offset]!;
  const hint = `Close it, or put the text in ${sign === '"' ? 'single' : 'double'} quotes.`;
  return yamlError(source, offset, `this ${'[{'.includes(sign) ? `'${sign}'` : sign} is never closed`, hint);
}

function anchorTokens(source: Source, start: number, end: number): string[] {
  const [, name, colon] = /^(.[\w-]+)(:?)$/.exec(source.text.slice(start, end)) ?? [];
  if (name) return colon ? [name, colon] : [name];
  throw yamlError(source, start, `'${source.text[start]}' must be followed by the name of an anchor`, QUOTE_HINT);
}

/**
 * The library's tokens, mended for four things that Salt takes and YAML 1.2 does not:
 * - Lines within quotes or brackets may have any indentation. Where the lexer cuts them short, it starts again at the
 *   opening sign, and so knows of no indentation.
 * - A `|` may stand right below its key. It is moved up, and the line is read again.
 * - Within brackets, a lone `-` is text. The lexer is shown a `_` in its place.
 * - An alias ends before a `:`.
 */
export function tokensOf(source: Source): string[] {
  let text = source.text.replace(/-(?=[,\]}])/g, '_');
  const tokens: string[] = [];
  let next: LexerRestart | undefined = { from: 0, done: 0 };
  for (let again = false; next; again = true) {
    const { from, done }: LexerRestart = next;
    const open: number[] = [];
    let offset: number = from;
    let countOutside = 0;
    let isText = false;
    next = undefined;
    for (const token of new Lexer().lex(text.slice(from))) {
      const at: number = offset;
      const sign: string = isText ? '' : token;
      isText = token === CST.SCALAR;
      if (!isText && token !== CST.DOCUMENT) offset += token.length;
      if (at < done || (again && at === from && token === CST.DOCUMENT)) continue;
      if (open.length === 0) countOutside = tokens.length;
      if (sign === '[' || sign === '{') open.push(at);
      else if (sign === ']' || sign === '}') open.pop();
      else if (isCutShort(sign)) {
        if (sign !== CST.FLOW_END) open.push(at);
        break;
      }
      if (open.length > MAX_YAML_DEPTH) throw tooDeep(source, at);
      if (sign[0] === '&' || sign[0] === '*') tokens.push(...anchorTokens(source, at, offset));
      else tokens.push(token.includes('_') ? source.text.slice(at, offset) : token);
      if (tokens.length > MAX_YAML_TOKENS) {
        const message = `the YAML is longer than the limit of ${MAX_YAML_TOKENS} words and signs`;
        throw yamlError(source, at, message, 'Split it, or serve large contents as files with source: salt://...');
      }
      BLOCK_HEADER_BELOW.lastIndex = offset;
      const gap = (sign === ':' || sign === '-') && open.length === 0 && BLOCK_HEADER_BELOW.exec(text)?.[0].length;
      if (!gap) continue;
      text = text.slice(0, offset) + ' '.repeat(gap) + text.slice(offset + gap);
      next = { from: text.lastIndexOf('\n', at) + 1, done: offset };
      break;
    }
    if (open[0] === undefined) continue;
    if (again && open[0] === from) throw neverClosed(source, open.at(-1)!);
    tokens.length = countOutside;
    next = { from: open[0], done: open[0] };
  }
  return tokens;
}
