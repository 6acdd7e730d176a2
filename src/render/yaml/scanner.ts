import { QctlError } from '../../diagnostics/diagnostic.ts';
import type { Source } from '../source.ts';
import { blockScalar } from './block-scalar.ts';
import { FlowScalars, type ScannedScalar } from './flow-scalar.ts';
import { yamlError } from './input.ts';
import { endOfLoneWord, endOfMatch } from './word.ts';

/** Lists and mappings within each other. */
export const MAX_YAML_DEPTH = 200;
/** YAML's own limit for a key that has no `?` before it. */
const MAX_KEY_LENGTH = 1024;

type Indicator = '[' | ']' | '{' | '}' | ',' | '-' | '?' | ':' | '---' | '...';
type Structure = 'list' | 'mapping' | 'dedent' | 'end';
type Content = 'plain' | 'string' | 'alias' | 'anchor' | 'tag' | 'directive';
export type TokenType = Indicator | Structure | Content;

export interface Token {
  readonly type: TokenType;
  readonly offset: number;
  readonly text: string;
}

/** A token that will turn out to be a key if a `:` follows on its line. */
interface PossibleKey {
  readonly index: number;
  readonly offset: number;
  readonly lineStart: number;
  /** It stands where the open mapping's next key must. */
  readonly required: boolean;
}

const ANCHOR = /[&*]([\w-]+)(?=[ \t\n?:,\]}%@`]|$)/y;
const TAG = /!<[\w;/?:@&=+$,.!~*'()[\]%-]+>|![\w;/?:@&=+$.!~*'()%-]*/y;
const DOCUMENT_MARKER = /(?:---|\.\.\.)(?=[ \t\n]|$)/y;
const SPACES = / +/y;
/** The characters that may start something other than a plain scalar. */
const INDICATORS = '[]{},-?:|>"\'&*!%@`.';
const QUOTE_HINT = 'Put the text in quotes.';

const isBlank = (character: string | undefined): boolean =>
  character === ' ' || character === '\n' || character === '\t' || character === undefined;

/** Cuts YAML into tokens by the rules of libyaml, which Salt reads with: indentation counts only outside brackets. */
export class Scanner {
  readonly #text: string;
  readonly #scalars: FlowScalars;
  readonly #tokens: Token[] = [];
  /** The column of the innermost block collection, and what it was before each was opened. */
  #indent = -1;
  readonly #indents: number[] = [];
  /** One for the block context, and one for each open bracket. */
  readonly #keys: (PossibleKey | undefined)[] = [undefined];
  #inFlow = false;
  #position = 0;
  #lineStart = 0;
  #keyAllowed = true;
  #afterPlain = false;

  constructor(private readonly source: Source) {
    this.#text = source.text;
    this.#scalars = new FlowScalars(source);
  }

  /** The tokens up to the end, or up to the first fault: an earlier one may yet be found among them. */
  scan(): { tokens: readonly Token[]; fault?: QctlError } {
    try {
      while (this.#skipSpace()) this.#token();
      this.#endDocument();
      this.#add('end', 0);
      return { tokens: this.#tokens };
    } catch (fault) {
      if (!(fault instanceof QctlError)) throw fault;
      return { tokens: this.#tokens.slice(0, this.#keys[0]?.index), fault };
    }
  }

  get #column(): number {
    return this.#position - this.#lineStart;
  }

  /** Moves to the next token, if there is one. */
  #skipSpace(): boolean {
    const text = this.#text;
    for (let newLine = false; ;) {
      const character = text[this.#position];
      if (character === ' ') this.#position++;
      else if (character === '\n') {
        this.#lineStart = this.#position + 1;
        this.#position = endOfMatch(SPACES, text, this.#lineStart);
        newLine = true;
        if (!this.#inFlow || this.#afterPlain) this.#keyAllowed = true;
      } else if (character === '#') {
        const end = text.indexOf('\n', this.#position);
        this.#position = end < 0 ? text.length : end;
        this.#afterPlain = false;
      } else if (character === '\t') {
        const indents = this.#afterPlain ? newLine && this.#column <= this.#indent : !this.#inFlow && this.#keyAllowed;
        if (indents) throw this.#error('illegal tab character', 'YAML is indented with spaces only.');
        this.#position++;
      } else {
        this.#afterPlain = false;
        return character !== undefined;
      }
    }
  }

  #token(): void {
    if (this.#keys[0] && this.#isStale(this.#keys[0])) this.#dropKey(0);
    const column = this.#position - this.#lineStart;
    if (column < this.#indent) this.#dedentTo(column);
    const character = this.#text[this.#position]!;
    if (!INDICATORS.includes(character)) return this.#plain();
    if (column === 0 && this.#documentToken()) return;
    const alone = isBlank(this.#text[this.#position + 1]);
    if (character === '[' || character === '{') return this.#openFlow(character);
    if (character === ']' || character === '}' || character === ',') return this.#endFlowItem(character);
    if (character === '-' && alone) return this.#entry('-', 'list');
    if (character === '?' && (alone || this.#inFlow)) return this.#entry('?', 'mapping');
    if (character === ':' && (alone || this.#inFlow)) return this.#colon();
    if ((character === '|' || character === '>') && !this.#inFlow) {
      this.#dropKey();
      this.#keyAllowed = true;
      return this.#addScalar('string', blockScalar(this.source, this.#position, this.#indent));
    }
    if ('-?:.'.includes(character)) return this.#plain();
    this.#markKey();
    this.#content(character);
  }

  #plain(): void {
    const text = this.#text;
    const start = this.#position;
    const end = endOfLoneWord(text, start, this.#indent + 1, this.#inFlow);
    const isKey = end > start && text[end] === ':' && this.#keyAllowed && end - start <= MAX_KEY_LENGTH;
    if (isKey) return this.#wordAsKey(text.slice(start, end));
    this.#markKey();
    if (end > start) this.#add('plain', end - start, text.slice(start, end));
    else this.#addScalar('plain', this.#scalars.plain(start, this.#indent + 1, this.#inFlow));
    this.#afterPlain = true;
  }

  /** With its `:` in sight, a key's tokens can be added in their order. */
  #wordAsKey(word: string): void {
    const offset = this.#position;
    this.#dropKey();
    this.#openBlock('mapping', offset, this.#tokens.length);
    this.#tokens.push(
      { type: '?', offset, text: '' },
      { type: 'plain', offset, text: word },
      { type: ':', offset: offset + word.length, text: '' },
    );
    this.#position += word.length + 1;
    this.#keyAllowed = false;
  }

  #content(character: string): void {
    if (character === '"' || character === "'") return this.#addScalar('string', this.#scalars.quoted(this.#position));
    if (character === '&' || character === '*') {
      const [whole, name] = this.#match(ANCHOR) ?? [];
      if (!whole) throw this.#error(`'${character}' must be followed by the name of an anchor`, QUOTE_HINT);
      return this.#add(character === '&' ? 'anchor' : 'alias', whole.length, name);
    }
    if (character === '!') {
      const tag = this.#match(TAG)![0];
      const next = this.#text[this.#position + tag.length];
      if (!isBlank(next) && !(this.#inFlow && next === ',')) throw this.#error("'!' starts a YAML tag", QUOTE_HINT);
      return this.#add('tag', tag.length, tag);
    }
    const jinja = character === '%' && this.#text[this.#position - 1] === '{';
    const hint = jinja ? 'This looks like Jinja, in a file that is not rendered with it.' : QUOTE_HINT;
    throw this.#error(`found character '${character}' that cannot start any token`, hint);
  }

  #documentToken(): boolean {
    const directive = this.#text[this.#position] === '%';
    const [text] = this.#match(directive ? /[^\n]*\n?/y : DOCUMENT_MARKER) ?? [];
    if (!text) return false;
    this.#endDocument();
    this.#add(directive ? 'directive' : (text as '---' | '...'), text.length, text);
    if (directive) this.#lineStart = this.#position;
    return true;
  }

  #endDocument(): void {
    this.#dropKey();
    this.#dedentTo(-1);
    this.#keyAllowed = false;
  }

  #openFlow(bracket: '[' | '{'): void {
    this.#markKey();
    this.#keys.push(undefined);
    this.#inFlow = true;
    this.#checkDepth();
    this.#keyAllowed = true;
    this.#add(bracket, 1);
  }

  #endFlowItem(type: ']' | '}' | ','): void {
    this.#dropKey();
    if (type !== ',' && this.#inFlow) this.#keys.pop();
    this.#inFlow = this.#keys.length > 1;
    this.#keyAllowed = type === ',';
    this.#add(type, 1);
  }

  #entry(type: '-' | '?', collection: 'list' | 'mapping'): void {
    if (!this.#inFlow && !this.#keyAllowed) {
      const what = type === '-' ? 'block sequence entries' : 'mapping keys';
      throw this.#error(
        `${what} are not allowed in this context`,
        'Start it on a new line, or put the text in quotes.',
      );
    }
    this.#openBlock(collection, this.#position, this.#tokens.length);
    this.#dropKey();
    this.#keyAllowed = type === '-' || !this.#inFlow;
    this.#add(type, 1);
  }

  #colon(): void {
    const key = this.#keys.at(-1);
    this.#keys[this.#keys.length - 1] = undefined;
    if (key && !this.#isStale(key)) {
      this.#tokens.splice(key.index, 0, { type: '?', offset: key.offset, text: '' });
      this.#openBlock('mapping', key.offset, key.index);
      this.#keyAllowed = false;
    } else if (this.#inFlow || this.#keyAllowed) {
      this.#openBlock('mapping', this.#position, this.#tokens.length);
      this.#keyAllowed = !this.#inFlow;
    } else {
      const hint = "Put text that holds ': ' in quotes. Or check the indentation, and that the line above has its ':'.";
      throw this.#error('mapping values are not allowed in this context', hint);
    }
    this.#add(':', 1);
  }

  /** Notes that a key may start here, and so none can start before the next indicator or line. */
  #markKey(): void {
    if (!this.#keyAllowed) return;
    this.#keyAllowed = false;
    this.#dropKey();
    const required = !this.#inFlow && this.#column === this.#indent;
    const key = { index: this.#tokens.length, offset: this.#position, lineStart: this.#lineStart, required };
    this.#keys[this.#keys.length - 1] = key;
  }

  #isStale(key: PossibleKey): boolean {
    return key.lineStart !== this.#lineStart || this.#position - key.offset > MAX_KEY_LENGTH;
  }

  #dropKey(level = this.#keys.length - 1): void {
    const key = this.#keys[level];
    if (!key) return;
    if (key.required) {
      const hint = "A key ends with ':' and a space. Text that goes on from the line above must be indented further.";
      throw yamlError(this.source, key.offset, "could not find expected ':'", hint);
    }
    this.#keys[level] = undefined;
  }

  #openBlock(type: 'list' | 'mapping', offset: number, index: number): void {
    if (this.#inFlow || offset - this.#lineStart <= this.#indent) return;
    this.#indents.push(this.#indent);
    this.#indent = offset - this.#lineStart;
    this.#checkDepth();
    const token = { type, offset, text: '' };
    if (index === this.#tokens.length) this.#tokens.push(token);
    else this.#tokens.splice(index, 0, token);
  }

  #dedentTo(column: number): void {
    while (!this.#inFlow && this.#indent > column) {
      this.#indent = this.#indents.pop()!;
      this.#add('dedent', 0);
    }
  }

  #checkDepth(): void {
    if (this.#indents.length + this.#keys.length - 1 <= MAX_YAML_DEPTH) return;
    throw this.#error(`the YAML is nested deeper than the limit of ${MAX_YAML_DEPTH} levels`, 'Flatten the data.');
  }

  #addScalar(type: 'plain' | 'string', { value, end }: ScannedScalar): void {
    const lastBreak = this.#text.slice(this.#position, end).lastIndexOf('\n');
    if (lastBreak >= 0) this.#lineStart = this.#position + lastBreak + 1;
    this.#add(type, end - this.#position, value);
  }

  #add(type: TokenType, length: number, text = ''): void {
    this.#tokens.push({ type, offset: this.#position, text });
    this.#position += length;
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#position;
    return pattern.exec(this.#text);
  }

  #error(message: string, hint: string): QctlError {
    return yamlError(this.source, this.#position, message, hint);
  }
}
