import { QctlError } from '../../diagnostics/diagnostic.ts';
import { repr } from './repr.ts';
import { SPACES } from './text.ts';

export const RE = { IGNORECASE: 2, MULTILINE: 8, DOTALL: 16, UNICODE: 32, VERBOSE: 64, ASCII: 256 } as const;
export const MAX_PATTERN_DEPTH = 200;

export const UNICODE_WORD = '\\p{L}\\p{N}_';
export const UNICODE_DIGIT = '\\p{Nd}';
export const CONTROL_ESCAPES: ReadonlyMap<string, string> = new Map(
  Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\\': '\\' }),
);
export const FLAG_LETTERS: Readonly<Record<string, number>> = {
  i: RE.IGNORECASE,
  m: RE.MULTILINE,
  s: RE.DOTALL,
  u: RE.UNICODE,
  x: RE.VERBOSE,
  a: RE.ASCII,
};

/** A Python pattern as JavaScript source, for the `u` flag and neither `m` nor `s`. */
export interface Translation {
  readonly source: string;
  readonly ignoreCase: boolean;
  /** For each of Python's groups, from 0, its number in the source. */
  readonly groups: readonly number[];
  readonly names: ReadonlyMap<string, number>;
}

/** The members of a class such as `\d`, or everything else for `\D`. */
interface Category {
  readonly members: string;
  readonly negated: boolean;
}

const flagsOf = (letters = ''): number => [...letters].reduce((all, letter) => all | FLAG_LETTERS[letter]!, 0);
const literal = (code: number): string => `\\u{${code.toString(16)}}`;
const asClass = ({ members, negated }: Category): string => `[${negated ? '^' : ''}${members}]`;

class Translator {
  #at = 0;
  #depth = 0;
  #captures = 0;
  readonly #groups = [0];
  readonly #open = new Set<number>();
  readonly #names = new Map<string, number>();
  /** JavaScript cannot ignore case in one part only, so such a pattern gets both cases spelled out. */
  readonly #spellsCase: boolean;

  constructor(
    private readonly pattern: string,
    private flags: number,
  ) {
    this.#spellsCase = /\(\?[amsux-]*i[aimsux-]*:/.test(pattern);
  }

  translate(): Translation {
    const body = this.#alternatives();
    if (this.#at < this.pattern.length) this.#fail('unbalanced parenthesis');
    // Captures have names while we write, because the hidden one of `x*+` opens before those inside x.
    const opened = Array.from(body.matchAll(/\(\?<c(\d+)>/g), (match) => Number(match[1]));
    const numberOf = (capture: number | string): number => opened.indexOf(Number(capture)) + 1;
    return {
      source: body.replace(/\?<c\d+>/g, '').replace(/\\k<c(\d+)>/g, (_, id: string) => `(?:\\${numberOf(id)})`),
      ignoreCase: this.#has(RE.IGNORECASE) && !this.#spellsCase,
      groups: this.#groups.map(numberOf),
      names: this.#names,
    };
  }

  #fail(why: string): never {
    throw new QctlError(`bad regular expression ${repr(this.pattern)}: ${why} at position ${this.#at}`, {
      hint: 'Put a backslash before each of . ^ $ * + ? { } [ ] \\ | ( ) that stands for itself.',
    });
  }

  #has(flag: number): boolean {
    return (this.flags & flag) !== 0;
  }

  #take(expected: RegExp): RegExpExecArray | null {
    expected.lastIndex = this.#at;
    const found = expected.exec(this.pattern);
    if (found) this.#at = expected.lastIndex;
    return found;
  }

  #skipComments(): void {
    while (this.#take(/\(\?#[^)]*\)/y) ?? (this.#has(RE.VERBOSE) && this.#take(/[ \t-\r]+|#[^\n]*/y)));
  }

  #alternatives(): string {
    const branches = [this.#sequence()];
    while (this.#take(/\|/y)) branches.push(this.#sequence());
    return branches.join('|');
  }

  #sequence(): string {
    let source = '';
    for (this.#skipComments(); !this.#take(/(?=[|)]|$)/y); this.#skipComments()) {
      const global = this.#take(/\(\?([aimsux]+)\)/y);
      if (global) this.flags |= flagsOf(global[1]);
      else source += this.#anchor() ?? this.#repeated(this.#atom());
    }
    return source;
  }

  #anchor(): string | undefined {
    const anchor = this.#take(/[$^]|\\[AZbB]/y)?.[0];
    if (anchor === undefined) return undefined;
    if (anchor === '^') return this.#has(RE.MULTILINE) ? '(?<=^|\\n)' : '^';
    if (anchor === '$') return this.#has(RE.MULTILINE) ? '(?=\\n|$)' : '(?=\\n?$)';
    if (anchor === '\\A' || anchor === '\\Z') return anchor === '\\A' ? '^' : '$';
    const word = asClass(this.#category('w'));
    const boundary = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`;
    return anchor === '\\b' ? `(?:${boundary})` : `(?!^$|${boundary})`;
  }

  #quantifier(): string | undefined {
    const found = this.#take(/[*+?]|\{(?!\})(\d*)(,?)(\d*)\}/y);
    if (found?.[1] === undefined) return found?.[0];
    const [, least, comma, most] = found;
    if (most && Number(most) < Number(least)) this.#fail('min repeat greater than max repeat');
    return `{${least || 0}${comma}${most}}`;
  }

  #repeated(atom: string): string {
    this.#skipComments();
    const quantifier = this.#quantifier();
    if (quantifier === undefined) return atom;
    const manner = this.#take(/[?+]/y)?.[0] ?? '';
    if (this.#quantifier()) this.#fail('multiple repeat');
    return manner === '+' ? this.#atomic(atom + quantifier) : atom + quantifier + manner;
  }

  #atomic(source: string): string {
    const capture = ++this.#captures;
    return `(?:(?=(?<c${capture}>${source}))\\k<c${capture}>)`;
  }

  #atom(): string {
    if (this.#quantifier()) this.#fail('nothing to repeat');
    if (this.#take(/\./y)) return this.#has(RE.DOTALL) ? '[^]' : '[^\\n]';
    if (this.#take(/\[/y)) return this.#set();
    if (this.#take(/\(/y)) return this.#group();
    const reference = this.#take(/\\(?![0-7]{3})([1-9]\d?)/y);
    if (reference) return this.#reference(Number(reference[1]));
    const member = this.#member();
    if (typeof member !== 'number') return asClass(member);
    return this.#spellsCase ? `[${this.#range(member, member)}]` : literal(member);
  }

  #reference(group: number): string {
    if (group >= this.#groups.length) this.#fail(`invalid group reference ${group}`);
    if (this.#open.has(group)) this.#fail('cannot refer to an open group');
    return `\\k<c${this.#groups[group]}>`;
  }

  #group(): string {
    const reference = this.#take(/\?P=([^)]*)\)/y)?.[1];
    if (reference !== undefined) {
      return this.#reference(this.#names.get(reference) ?? this.#fail(`unknown group name '${reference}'`));
    }
    const look = this.#take(/\?<?[=!]/y);
    if (look) return `(?:(${look[0]}${this.#inside()}))`;
    if (this.#take(/\?>/y)) return this.#atomic(this.#inside());
    const scoped = this.#take(/\?([aimsux]*)(?:-([imsx]+))?:/y);
    if (scoped) return `(?:${this.#inside((this.flags | flagsOf(scoped[1])) & ~flagsOf(scoped[2]))})`;
    if (this.#take(/\?\(/y)) this.#fail('qctl has no conditional groups; write the cases as alternatives');
    const name = this.#take(/\?P<([^\s\d>-][^\s>-]*)>/y)?.[1];
    if (name === undefined && this.#take(/\?/y)) this.#fail('unknown extension; a named group is (?P<name>...)');
    return this.#capture(name);
  }

  #capture(name: string | undefined): string {
    const capture = ++this.#captures;
    const group = this.#groups.push(capture) - 1;
    if (name !== undefined && this.#names.has(name)) this.#fail(`redefinition of group name '${name}'`);
    if (name !== undefined) this.#names.set(name, group);
    this.#open.add(group);
    const source = this.#inside();
    this.#open.delete(group);
    return `(?<c${capture}>${source})`;
  }

  #inside(flags?: number): string {
    if (++this.#depth > MAX_PATTERN_DEPTH) this.#fail(`groups are nested over ${MAX_PATTERN_DEPTH} deep`);
    const outer = this.flags;
    this.flags = flags ?? outer;
    const source = this.#alternatives();
    if (!this.#take(/\)/y)) this.#fail('missing ), unterminated subpattern');
    if (flags !== undefined) this.flags = outer;
    this.#depth--;
    return source;
  }

  #set(): string {
    const negated = this.#take(/\^/y) !== null;
    let members = '';
    const others: string[] = [];
    do {
      if (this.#at >= this.pattern.length) this.#fail('unterminated character set');
      const low = this.#member();
      const high = this.#take(/-(?!\]|$)/y) ? this.#member() : undefined;
      if (typeof low === 'number' && typeof high !== 'object' && low <= (high ?? low)) {
        members += this.#range(low, high ?? low);
      } else if (typeof low === 'number' || high !== undefined) this.#fail('bad character range');
      else if (low.negated) others.push(asClass(low));
      else members += low.members;
    } while (!this.#take(/\]/y));
    if (others.length === 0) return asClass({ members, negated });
    return `(?:(?${negated ? '!' : '='}[${members}]|${others.join('|')})[^])`;
  }

  #range(low: number, high: number): string {
    let members = low === high ? literal(low) : `${literal(low)}-${literal(high)}`;
    for (let code = low; this.#spellsCase && this.#has(RE.IGNORECASE) && code <= high; code++) {
      const character = String.fromCodePoint(code);
      for (const other of [character.toLowerCase(), character.toUpperCase()]) {
        if (other !== character && other.length === character.length) members += literal(other.codePointAt(0)!);
      }
    }
    return members;
  }

  #category(letter: string): Category {
    const [d, s, w] = this.#has(RE.ASCII) ? ['\\d', ' \\t-\\r', '\\w'] : [UNICODE_DIGIT, SPACES, UNICODE_WORD];
    const kind = letter.toLowerCase();
    return { members: kind === 'd' ? d : kind === 's' ? s : w, negated: letter !== kind };
  }

  /** One character, by its code, or one category. */
  #member(): number | Category {
    if (!this.#take(/\\/y)) return this.#take(/[^]/uy)![0].codePointAt(0)!;
    const escape = this.#take(/x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[0-7]{1,3}|[^]?/uy)![0];
    if (/^[0-7]/.test(escape)) return parseInt(escape, 8);
    if (/^[xuU]./.test(escape)) return parseInt(escape.slice(1), 16);
    if (/^[dsw]$/i.test(escape)) return this.#category(escape);
    if (!CONTROL_ESCAPES.has(escape) && /^[a-z\d]?$/i.test(escape)) this.#fail(`bad escape \\${escape}`);
    return (CONTROL_ESCAPES.get(escape) ?? escape).codePointAt(0)!;
  }
}

export function translate(pattern: string, flags: number): Translation {
  return new Translator(pattern, flags).translate();
}
