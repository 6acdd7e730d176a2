import { CST, Lexer } from 'yaml';
import type { Source } from '../source.ts';
import { yamlError } from './input.ts';

export interface ScannedScalar {
  readonly value: string;
  /** The offset just after it. */
  readonly end: number;
}

/**
 * The part of the `yaml` lexer that finds where a scalar ends. Left to itself it holds quoted scalars and flow
 * collections to YAML 1.2's indentation, which Salt's trees do not keep to, so the scanner tells it where it is.
 */
interface ScalarLexer {
  buffer: string;
  atEnd: boolean;
  pos: number;
  flowLevel: number;
  indentNext: number;
  parsePlainScalar(): Iterable<string>;
  parseQuotedScalar(): Iterator<string, undefined>;
}

const FOLLOWING = /[ \t\n]*:?.?/y;
const NOTHING_TO_RESOLVE = /^(?:'[^'\n]*'|"[^"\\\n]*")$/;
const BACKSLASH_HINT = 'Write \\\\ for a backslash, or use single quotes.';
// In YAML 1.1 the empty lines after an escaped line break are kept as they are, not folded.
const ESCAPE = /\\\n((?:[ \t]*\n)+)[ \t]*|\\[^]/g;

/** Reads plain and quoted scalars with the `yaml` package. */
export class FlowScalars {
  readonly #lexer = new Lexer() as unknown as ScalarLexer;

  constructor(private readonly source: Source) {
    Object.assign(this.#lexer, { buffer: source.text, atEnd: true });
  }

  /** Outside brackets it goes on over the lines that are indented by at least `indent`. */
  plain(offset: number, indent: number, inFlow: boolean): ScannedScalar {
    const [, text = ''] = this.#lexerAt(offset, inFlow ? 0 : indent, inFlow).parsePlainScalar();
    const end = offset + text.length;
    const colon = inFlow ? /:[,?[\]{}]/.exec(text + this.#following(end)) : null;
    if (colon) {
      const hint = "Put a space after the ':', or put the text in quotes.";
      throw yamlError(this.source, offset + colon.index, "found unexpected ':'", hint);
    }
    return { value: text.includes('\n') ? this.#resolve('scalar', offset, text) : text, end };
  }

  quoted(offset: number): ScannedScalar {
    const text = this.#lexerAt(offset, 0, false).parseQuotedScalar().next().value ?? '';
    const end = offset + text.length;
    if (NOTHING_TO_RESOLVE.test(text)) return { value: text.slice(1, -1), end };
    const single = text.startsWith("'");
    const unescaped = text.slice(1).replace(single ? /''/g : /\\[^]/g, '');
    if (!unescaped.endsWith(text[0]!)) {
      throw yamlError(this.source, offset, `this ${text[0]} is never closed`, `End the text with another ${text[0]}.`);
    }
    if (single) return { value: this.#resolve('single-quoted-scalar', offset, text), end };
    const kept = text.replace(ESCAPE, (escape, lines?: string) => lines?.replace(/[ \t]*\n/g, '\\n') ?? escape);
    const value = this.#resolve('double-quoted-scalar', offset, kept);
    if (/\\(u|U0000)d[89a-f]/i.test(text.replaceAll('\\\\', ''))) {
      const hint = 'Write the character itself, or one escape such as \\U0001F600.';
      throw yamlError(this.source, offset, 'found invalid Unicode character escape code', hint);
    }
    return { value, end };
  }

  /** The blanks at `offset`, and the indicator after them. */
  #following(offset: number): string {
    FOLLOWING.lastIndex = offset;
    return FOLLOWING.exec(this.source.text)![0];
  }

  #lexerAt(offset: number, indent: number, inFlow: boolean): ScalarLexer {
    this.#lexer.pos = offset;
    this.#lexer.indentNext = indent;
    this.#lexer.flowLevel = inFlow ? 1 : 0;
    return this.#lexer;
  }

  #resolve(type: Exclude<CST.FlowScalar['type'], 'alias'>, offset: number, source: string): string {
    return CST.resolveAsScalar({ type, offset, indent: 0, source }, false, (at, _code, message) => {
      throw yamlError(this.source, at, message.replace(/^I/, 'i'), BACKSLASH_HINT);
    }).value;
  }
}
