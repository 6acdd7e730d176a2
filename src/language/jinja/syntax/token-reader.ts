import parser from 'nunjucks/src/parser.js';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { repr } from '../../../base/python/repr.ts';
import type { Source } from '../../../base/source.ts';
import { JinjaLexer, type Token } from './lexer.ts';
import type { Syntax } from './settings.ts';

export const MAX_SYNTAX_DEPTH = 150;

const EXPECTED: Readonly<Record<string, string>> = {
  symbol: 'a name',
  colon: "':'",
  comma: "','",
  'left-paren': "'('",
  'right-paren': "')'",
  'right-bracket': "']'",
  'right-curly': "'}'",
  'block-end': 'the end of the tag',
  'variable-end': 'the end of the expression',
};

/** Nunjucks' parser, reading Jinja's tokens, with errors that say where, what was expected and what came. */
export class TokenReader extends parser.Parser {
  #depth = 0;

  constructor(
    private readonly source: Source,
    syntax: Syntax,
  ) {
    super(new JinjaLexer(source, syntax));
  }

  /** The next token, which stays unread. */
  protected get token(): Token {
    return this.peekToken() ?? { type: 'end', value: '', lineno: 0, colno: this.source.text.length };
  }

  protected isAt(type: string, ...values: string[]): boolean {
    return this.token.type === type && (values.length === 0 || values.includes(this.token.value));
  }

  protected lineOf({ colno }: Token): number | undefined {
    return this.source.locate(colno).line;
  }

  protected refuse(message: string, offset = this.token.colno, hint?: string): never {
    throw new QctlError(message, { location: this.source.locate(offset), hint });
  }

  protected unexpected(expected: string): never {
    const { type, value, colno } = this.token;
    const found =
      type === 'string' ? `the string ${repr(value)}` : type.endsWith('end') ? 'the end of the tag' : `'${value}'`;
    return this.refuse(`expected ${expected}, not ${found}`, colno);
  }

  /** No key of a dict starts with `{` or `%`, so that is the common typo of one tag inside another. */
  protected refuseNestedTag(): void {
    if (!this.isAt('left-curly') && !this.isAt('operator', '%')) return;
    this.refuse(
      'tags do not nest',
      this.token.colno - 1,
      "Inside a tag, write a variable without {{ }}, join text with '~', and choose with 'a if b else c'.",
    );
  }

  protected override error(message: string, _lineno?: number, colno = this.token.colno): Error {
    return new QctlError(message.replace(/^\w+: /, ''), { location: this.source.locate(colno) });
  }

  protected override expect(type: string): Token {
    return this.isAt(type) ? this.nextToken()! : this.unexpected(EXPECTED[type] ?? type);
  }

  protected expectWord(word: string): void {
    if (!this.skipSymbol(word)) this.unexpected(`'${word}'`);
  }

  protected override advanceAfterVariableEnd(): void {
    this.expect('variable-end');
  }

  /** Items with commas between them, and perhaps one after the last, up to and including `closer`. */
  protected separated<T>(closer: string, read: () => T): T[] {
    const items: T[] = [];
    while (!this.skip(closer)) {
      items.push(read());
      if (!this.isAt(closer) && !this.skip('comma')) this.unexpected(`',' or ${EXPECTED[closer]}`);
    }
    return items;
  }

  protected nested<T>(read: () => T): T {
    if (++this.#depth > MAX_SYNTAX_DEPTH) this.refuse(`this is nested over the limit of ${MAX_SYNTAX_DEPTH} levels`);
    const result = read();
    this.#depth--;
    return result;
  }
}
