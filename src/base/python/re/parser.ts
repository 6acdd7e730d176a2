import { QctlError } from '../../diagnostics/diagnostic.ts';
import { repr } from '../repr.ts';
import {
  category,
  CONTROL_ESCAPES,
  lower,
  range,
  rangeInAnyCase,
  remembered,
  type CharacterTest,
} from './characters.ts';
import * as parts from './matcher.ts';
import type { Part } from './matcher.ts';

export const RE = { IGNORECASE: 2, MULTILINE: 8, DOTALL: 16, UNICODE: 32, VERBOSE: 64, ASCII: 256 } as const;
export const FLAG_LETTERS: Readonly<Record<string, number>> = {
  i: RE.IGNORECASE,
  m: RE.MULTILINE,
  s: RE.DOTALL,
  u: RE.UNICODE,
  x: RE.VERBOSE,
  a: RE.ASCII,
};
const MAX_PATTERN_DEPTH = 200;

export interface ParsedPattern {
  readonly whole: Part;
  /** With the whole match, which is group 0. */
  readonly groupCount: number;
  readonly names: ReadonlyMap<string, number>;
}

const flagsOf = (letters = ''): number => [...letters].reduce((all, letter) => all | FLAG_LETTERS[letter]!, 0);
const withFlags = (flags: number, letters = ''): number =>
  (letters.includes('u') ? flags & ~RE.ASCII : flags) | flagsOf(letters);

class Parser {
  #at = 0;
  #depth = 0;
  #highestCondition = 0;
  /** Each group's width, or nothing while it is open. */
  readonly #widths: (number | undefined)[] = [undefined];
  readonly #names = new Map<string, number>();

  constructor(
    private readonly pattern: string,
    private flags: number,
  ) {}

  parse(): ParsedPattern {
    const given = this.flags;
    const whole = parts.alternatives(this.#branches());
    if (this.#at < this.pattern.length) this.#fail('unbalanced parenthesis');
    if (this.#highestCondition >= this.#widths.length) this.#fail(`invalid group reference ${this.#highestCondition}`);
    // `(?i)` holds for the whole pattern wherever it stands, as up to Python 3.10.
    if (this.flags !== given) return new Parser(this.pattern, this.flags).parse();
    return { whole, groupCount: this.#widths.length, names: this.#names };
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

  #branches(): Part[] {
    const branches = [this.#sequence()];
    while (this.#take(/\|/y)) branches.push(this.#sequence());
    return branches;
  }

  #sequence(): Part {
    const items: Part[] = [];
    for (this.#skipComments(); !this.#take(/(?=[|)]|$)/y); this.#skipComments()) {
      const global = this.#take(/\(\?([aimsux]+)\)/y);
      if (global) this.flags = withFlags(this.flags, global[1]);
      else items.push(this.#anchor() ?? this.#repeated(this.#atom()));
    }
    return parts.sequence(items);
  }

  #anchor(): Part | undefined {
    const anchor = this.#take(/[$^]|\\[AZbB]/y)?.[0];
    if (anchor === undefined) return undefined;
    const lines = this.#has(RE.MULTILINE);
    if (anchor === '^' && lines) return parts.single(0, ({ text, at }) => at === 0 || text[at - 1] === '\n');
    if (anchor === '^' || anchor === '\\A') return parts.single(0, ({ at }) => at === 0);
    if (anchor === '\\Z') return parts.single(0, ({ text, at }) => at === text.length);
    if (anchor === '$') {
      return parts.single(
        0,
        ({ text, at }) => at === text.length || (text[at] === '\n' && (lines || at + 1 === text.length)),
      );
    }
    const word = category('w', this.#has(RE.ASCII));
    const inWord = (text: string, at: number): boolean => at >= 0 && at < text.length && word(text.codePointAt(at)!);
    const atEdge = (text: string, at: number): boolean => inWord(text, parts.back(text, at)) !== inWord(text, at);
    return parts.single(0, ({ text, at }) => text !== '' && atEdge(text, at) === (anchor === '\\b'));
  }

  #quantifier(): [least: number, most: number] | undefined {
    const [sign, least, comma, most] = this.#take(/[*+?]|\{(?!\})(\d*)(,?)(\d*)\}/y) ?? [];
    if (sign === undefined) return undefined;
    if (least === undefined) return [sign === '+' ? 1 : 0, sign === '?' ? 1 : Infinity];
    if (most && Number(most) < Number(least)) this.#fail('min repeat greater than max repeat');
    return [Number(least), comma ? Number(most || Infinity) : Number(least)];
  }

  #repeated(atom: Part): Part {
    this.#skipComments();
    const bounds = this.#quantifier();
    if (!bounds) return atom;
    const manner = this.#take(/[?+]/y)?.[0];
    if (this.#quantifier()) this.#fail('multiple repeat');
    if (manner !== '+') return parts.repeated(atom, ...bounds, manner === '?');
    return parts.atomic(parts.repeated(atom.test ? atom : parts.atomic(atom), ...bounds, false));
  }

  #atom(): Part {
    if (this.#quantifier()) this.#fail('nothing to repeat');
    if (this.#take(/\./y)) return parts.character(this.#has(RE.DOTALL) ? () => true : (code) => code !== 0x0a);
    if (this.#take(/\[/y)) return parts.character(this.#set());
    if (this.#take(/\(/y)) return this.#group();
    const reference = this.#take(/\\(?![0-7]{3})([1-9]\d?)/y);
    if (reference) return this.#reference(Number(reference[1]));
    const member = this.#member();
    return parts.character(typeof member === 'number' ? this.#range(member, member) : member);
  }

  #reference(group: number): Part {
    if (group >= this.#widths.length) this.#fail(`invalid group reference ${group}`);
    const [anyCase, ascii] = [this.#has(RE.IGNORECASE), this.#has(RE.ASCII)];
    const same = (a: number, b: number): boolean => a === b || (anyCase && lower(a, ascii) === lower(b, ascii));
    return parts.single(this.#widths[group] ?? this.#fail('cannot refer to an open group'), (attempt) => {
      const wanted = parts.captured(attempt, group);
      for (const one of wanted ?? '') if (!parts.take(attempt, (code) => same(code, one.codePointAt(0)!))) return false;
      return wanted !== undefined;
    });
  }

  #named(name: string): number {
    return this.#names.get(name) ?? this.#fail(`unknown group name '${name}'`);
  }

  #group(): Part {
    const reference = this.#take(/\?P=([^)]*)\)/y)?.[1];
    if (reference !== undefined) return this.#reference(this.#named(reference));
    const condition = this.#take(/\?\(([^)]*)\)/y)?.[1];
    if (condition !== undefined)
      return this.#conditional(/^0*[1-9]\d*$/.test(condition) ? +condition : this.#named(condition));
    const [look, behind, sign] = this.#take(/\?(<?)([=!])/y) ?? [];
    if (look) {
      const inside = parts.alternatives(this.#inside());
      if (behind && Number.isNaN(inside.width)) this.#fail('look-behind requires fixed-width pattern');
      return parts.lookAround(inside, behind === '<', sign === '=');
    }
    if (this.#take(/\?>/y)) return parts.atomic(parts.alternatives(this.#inside()));
    const scoped = this.#take(/\?([aimsux]*)(?:-([imsx]+))?:/y);
    if (scoped) return parts.alternatives(this.#inside(withFlags(this.flags, scoped[1]) & ~flagsOf(scoped[2])));
    const name = this.#take(/\?P<([^\s\d>-][^\s>-]*)>/y)?.[1];
    if (name === undefined && this.#take(/\?/y)) this.#fail('unknown extension; a named group is (?P<name>...)');
    return this.#capture(name);
  }

  #conditional(group: number): Part {
    this.#highestCondition = Math.max(this.#highestCondition, group);
    const [yes, no = parts.sequence([]), third] = this.#inside();
    return third ? this.#fail('conditional backref with more than two branches') : parts.conditional(group, yes!, no);
  }

  #capture(name: string | undefined): Part {
    const group = this.#widths.push(undefined) - 1;
    if (name !== undefined && this.#names.has(name)) this.#fail(`redefinition of group name '${name}'`);
    if (name !== undefined) this.#names.set(name, group);
    const inside = parts.alternatives(this.#inside());
    this.#widths[group] = inside.width;
    return parts.capture(group, inside);
  }

  /** The branches up to the closing parenthesis. */
  #inside(flags?: number): Part[] {
    if (++this.#depth > MAX_PATTERN_DEPTH) this.#fail(`groups are nested over ${MAX_PATTERN_DEPTH} deep`);
    const outer = this.flags;
    this.flags = flags ?? outer;
    const branches = this.#branches();
    if (!this.#take(/\)/y)) this.#fail('missing ), unterminated subpattern');
    if (flags !== undefined) this.flags = outer;
    this.#depth--;
    return branches;
  }

  #set(): CharacterTest {
    const negated = this.#take(/\^/y) !== null;
    const members: CharacterTest[] = [];
    do {
      if (this.#at >= this.pattern.length) this.#fail('unterminated character set');
      const low = this.#member();
      const high = this.#take(/-(?!\]|$)/y) ? this.#member() : low;
      if (typeof low === 'number' && typeof high === 'number' && low <= high) members.push(this.#range(low, high));
      else members.push(typeof low !== 'number' && high === low ? low : this.#fail('bad character range'));
    } while (!this.#take(/\]/y));
    return remembered((code) => members.some((test) => test(code)) !== negated);
  }

  #range(low: number, high: number): CharacterTest {
    return this.#has(RE.IGNORECASE) ? rangeInAnyCase(low, high, this.#has(RE.ASCII)) : range(low, high);
  }

  /** One character, by its code, or one category. */
  #member(): number | CharacterTest {
    if (!this.#take(/\\/y)) return this.#take(/[^]/uy)![0].codePointAt(0)!;
    const escape = this.#take(/x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|[0-7]{1,3}|[^]?/uy)![0];
    if (/^[0-7]/.test(escape)) return parseInt(escape, 8);
    if (/^[xuU]./.test(escape)) return parseInt(escape.slice(1), 16);
    if (/^[dsw]$/i.test(escape)) return category(escape, this.#has(RE.ASCII));
    if (!CONTROL_ESCAPES.has(escape) && /^[a-z\d]?$/i.test(escape)) this.#fail(`bad escape \\${escape}`);
    return (CONTROL_ESCAPES.get(escape) ?? escape).codePointAt(0)!;
  }
}

export const parsePattern = (pattern: string, flags: number): ParsedPattern => new Parser(pattern, flags).parse();
