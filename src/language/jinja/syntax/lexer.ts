import lexer from 'nunjucks/src/lexer.js';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { CONTROL_ESCAPES } from '../../../base/python/re/characters.ts';
import { repr } from '../../../base/python/repr.ts';
import { strip } from '../../../base/python/strings.ts';
import type { Source } from '../../../base/source.ts';
import { delimitersOf, type Delimiters, type TagKind } from './delimiters.ts';
import type { Syntax } from './settings.ts';

export type Token = lexer.Token;

const Tokenizer = lexer.lex('').constructor as typeof lexer.Tokenizer;

const WHITESPACE = /\s+/y;
const NAME = /[A-Za-z_]\w*(?![\w\x80-\uffff])/y;
const FLOAT = /(?<!\.)\d+(?:_\d+)*(?:(?:\.\d+(?:_\d+)*)?[eE][+-]?|\.)\d+(?:_\d+)*/y;
const INT = /0[bB](?:_?[01])+|0[oO](?:_?[0-7])+|0[xX](?:_?[\da-fA-F])+|[1-9](?:_?\d)*|0(?:_?0)*/y;
const PUNCTUATION = `'"()[]{}%*-+~/,:|.<>=!`;
const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[0-7]{1,3}|[^])/g;
const CLOSERS: Readonly<Record<string, string>> = { '(': ')', '[': ']', '{': '}' };
const RAW_HINT = 'If this is plain text, put it between {% raw %} and {% endraw %}.';

const token = (type: string, value: string, offset: number): Token => ({ type, value, lineno: 0, colno: offset });

/** Nunjucks' tokenizer with Jinja's delimiters, white space control, numbers and strings. */
export class JinjaLexer extends Tokenizer {
  readonly #delimiters: Delimiters;
  readonly #queue: Token[] = [];
  readonly #brackets: Token[] = [];
  #tag: { kind: TagKind; offset: number } = { kind: 'block', offset: 0 };

  constructor(
    private readonly source: Source,
    private readonly syntax: Syntax,
  ) {
    super(source.text);
    this.#delimiters = delimitersOf(syntax);
  }

  override nextToken(): Token | null {
    while (this.#queue.length === 0 && !this.in_code && !this.isFinished()) this.#readToTag();
    return this.#queue.shift() ?? (this.in_code ? this.#codeToken() : null);
  }

  /** Nunjucks asks this only to find the end of a tag, and would take the `}}` of two dicts for one. */
  protected override _extractString(): null {
    return null;
  }

  protected override _parseString(quote: string): string {
    const start = this.index;
    for (this.index++; this.current() !== quote; this.index += this.current() === '\\' ? 2 : 1) {
      if (this.isFinished()) this.#fail('this string is never closed', start, `End it with ${quote}.`);
    }
    const text = this.#withNewlines(this.str.slice(start + 1, this.index++));
    if (!text.includes('\\')) return text;
    return text.replace(ESCAPE, (whole, escape: string) => {
      if (/^[0-7]/.test(escape)) return String.fromCharCode(parseInt(escape, 8));
      if (escape.length > 1) return String.fromCodePoint(parseInt(escape.slice(1), 16));
      if ('xuUN'.includes(escape)) this.#fail(`bad escape ${whole}`, start, 'Write \\\\ for a plain backslash.');
      return escape === '\n' ? '' : `'"`.includes(escape) ? escape : (CONTROL_ESCAPES.get(escape) ?? whole);
    });
  }

  #fail(message: string, offset: number, hint?: string): never {
    throw new QctlError(message, { location: this.source.locate(offset), hint });
  }

  #withNewlines(text: string): string {
    return this.syntax.newline_sequence === '\n' ? text : text.replaceAll('\n', this.syntax.newline_sequence);
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.index;
    const found = pattern.exec(this.str);
    if (found) this.index = pattern.lastIndex;
    return found;
  }

  /** Queues the text from `start` up to a tag, without the white space that the tag strips. */
  #queueText(start: number, tag: RegExpExecArray | null): void {
    let text = this.str.slice(start, tag?.index);
    const sign = tag?.groups?.sign ?? tag?.groups?.rawSign;
    if (sign === '-') text = strip(text, undefined, 'right');
    else if (sign === '' && this.syntax.lstrip_blocks && !tag?.groups?.variable) {
      const lineStart = text.lastIndexOf('\n') + 1;
      const startsLine = lineStart > 0 || start === 0 || this.str[start - 1] === '\n';
      if (startsLine && strip(text.slice(lineStart)) === '') text = text.slice(0, lineStart);
    }
    if (text) this.#queue.push(token('data', this.#withNewlines(text), start));
  }

  #readToTag(): void {
    const { opening, closing } = this.#delimiters;
    const [start, tag] = [this.index, this.#take(opening)];
    this.#queueText(start, tag);
    const kind = (Object.keys(closing) as TagKind[]).find((name) => tag?.groups?.[name] !== undefined);
    if (!tag || !kind) this.index = this.str.length;
    else if (kind === 'raw') {
      const [inside, end] = [this.index, this.#take(closing.raw)];
      this.#queueText(inside, end ?? this.#fail("this 'raw' is never closed", tag.index, 'Add {% endraw %}.'));
    } else if (kind === 'comment' || kind === 'commentLine') {
      if (!this.#take(closing[kind])) this.#fail('this comment is never closed', tag.index, RAW_HINT);
    } else {
      this.#tag = { kind, offset: tag.index };
      this.in_code = true;
      this.#queue.push(
        kind === 'variable' ? token('variable-start', '{{', tag.index) : token('block-start', '{%', tag.index),
      );
    }
  }

  #codeToken(): Token {
    const start = this.index;
    const { kind, offset } = this.#tag;
    if (this.#brackets.length === 0 && this.#take(this.#delimiters.closing[kind])) {
      this.in_code = false;
      return kind === 'variable' ? token('variable-end', '}}', start) : token('block-end', '%}', start);
    }
    if (this.isFinished()) {
      const open = this.#brackets.at(-1);
      this.#fail(`this ${open ? `'${open.value}'` : 'tag'} is never closed`, open?.colno ?? offset, RAW_HINT);
    }
    if (!PUNCTUATION.includes(this.current())) return token(this.#readWord(), this.str.slice(start, this.index), start);
    const { type, value } = super.nextToken()!;
    return this.#balanced(token(type, value, start));
  }

  /** Moves past white space, a name or a number, and says which it was. */
  #readWord(): string {
    if (this.#take(WHITESPACE)) return 'whitespace';
    if (this.#take(NAME)) return 'symbol';
    if (this.#take(FLOAT)) return 'float';
    if (this.#take(INT)) return 'int';
    // This pattern is slow even to make, so it is made only here.
    if (this.#take(/[\p{XID_Start}_]\p{XID_Continue}*/uy)) return 'symbol';
    return this.#fail(`unexpected character ${repr(this.current())}`, this.index, RAW_HINT);
  }

  #balanced(next: Token): Token {
    if (next.type.startsWith('left-')) this.#brackets.push(next);
    if (!next.type.startsWith('right-')) return next;
    const open = this.#brackets.pop();
    const end = this.#tag.kind === 'variable' ? this.syntax.variable_end_string : this.syntax.block_end_string;
    const expected = open ? CLOSERS[open.value] : end;
    return next.value === expected ? next : this.#fail(`expected '${expected}', not '${next.value}'`, next.colno);
  }
}
