import { QctlError } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/near-name.ts';
import { parseReplacement } from './regex-replacement.ts';
import { FLAG_LETTERS, RE, translate, UNICODE_DIGIT, UNICODE_WORD, type Translation } from './regex-syntax.ts';
import { repr } from './repr.ts';
import { entryOf } from './signature.ts';
import { PyTuple, type Value } from './value.ts';

export { RE };

export interface PyMatch {
  /** Offsets in the JavaScript string. */
  readonly start: number;
  readonly end: number;
  /** The whole match, then each group. */
  readonly groups: readonly (string | undefined)[];
  readonly named: ReadonlyMap<string, string | undefined>;
  /** Fills in `\1` and `\g<name>`. */
  expand(template: string): string;
}

export interface PyPattern {
  search(text: string): PyMatch | undefined;
  match(text: string): PyMatch | undefined;
  fullmatch(text: string): PyMatch | undefined;
  findAll(text: string): PyMatch[];
  /** Python's `subn`; a count of 0 means all. */
  replace(
    text: string,
    replacement: string | ((match: PyMatch) => string),
    count?: number,
  ): { text: string; count: number };
}

class Match implements PyMatch {
  readonly start: number;
  readonly end: number;
  readonly groups: readonly (string | undefined)[];

  constructor(
    found: RegExpExecArray,
    private readonly translation: Translation,
  ) {
    this.start = found.index;
    this.end = found.index + found[0].length;
    this.groups = translation.groups.map((index) => found[index]);
  }

  get named(): ReadonlyMap<string, string | undefined> {
    return new Map([...this.translation.names].map(([name, group]) => [name, this.groups[group]]));
  }

  expand(template: string): string {
    return parseReplacement(template, this.translation)(this.groups);
  }
}

// JavaScript refuses an empty match of an optional group, so `filled` finds what else matches in the same place.
const WAYS = {
  search: ['', '', 'g'],
  match: ['', '', 'y'],
  whole: ['(?:', ')$', 'y'],
  filled: ['(?:', ')?', 'y'],
} as const;

class Pattern implements PyPattern {
  readonly #compiled = new Map<string, RegExp>();

  constructor(private readonly translation: Translation) {}

  search(text: string): Match | undefined {
    return this.#run(this.#regExp('search', text), text, 0);
  }

  match(text: string): Match | undefined {
    return this.#run(this.#regExp('match', text), text, 0);
  }

  fullmatch(text: string): Match | undefined {
    return this.#run(this.#regExp('whole', text), text, 0);
  }

  findAll(text: string, count = 0): Match[] {
    const matches: Match[] = [];
    const search = this.#regExp('search', text);
    let filled: RegExp | undefined;
    for (let at = 0; at <= text.length && (count === 0 || matches.length < count);) {
      const match = this.#run(search, text, at);
      if (!match) break;
      matches.push(match);
      at = match.end;
      if (match.end > match.start) continue;
      const longer = this.#run((filled ??= this.#regExp('filled', text)), text, at);
      if (longer && longer.end > at) {
        matches.push(longer);
        at = longer.end;
      } else at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1;
    }
    return count > 0 ? matches.slice(0, count) : matches;
  }

  replace(...[text, replacement, count = 0]: Parameters<PyPattern['replace']>): { text: string; count: number } {
    if (typeof replacement === 'string') {
      const fill = parseReplacement(replacement, this.translation);
      return this.replace(text, (match) => fill(match.groups), count);
    }
    const matches = this.findAll(text, count);
    const parts = matches.map((match, i) => text.slice(matches[i - 1]?.end ?? 0, match.start) + replacement(match));
    return { text: parts.join('') + text.slice(matches.at(-1)?.end ?? 0), count: matches.length };
  }

  #run(regExp: RegExp, text: string, at: number): Match | undefined {
    regExp.lastIndex = at;
    const found = regExp.exec(text);
    if (!found) return undefined;
    // V8 may find an empty match between the two halves of one character.
    const inside = (text.codePointAt(found.index - 1) ?? 0) > 0xffff;
    return inside ? this.#run(regExp, text, found.index + 1) : new Match(found, this.translation);
  }

  /** Unicode classes take milliseconds to compile, so ASCII text gets a pattern without them. */
  #regExp(way: keyof typeof WAYS, text: string): RegExp {
    let { source } = this.translation;
    const narrow = source.includes('\\p{') && Buffer.byteLength(text) === text.length;
    const key = `${way} ${narrow}`;
    let regExp = this.#compiled.get(key);
    if (!regExp) {
      if (narrow) source = source.replaceAll(UNICODE_WORD, '\\w').replaceAll(UNICODE_DIGIT, '\\d');
      const [before, after, flag] = WAYS[way];
      regExp = new RegExp(before + source + after, `${flag}u${this.translation.ignoreCase ? 'i' : ''}`);
      this.#compiled.set(key, regExp);
    }
    return regExp;
  }
}

const CACHED_PATTERNS = 512;
const cache = new Map<string, Pattern>();

/** Python's `re.compile`. */
export function compilePattern(pattern: string, flags = 0): PyPattern {
  const key = `${flags} ${pattern}`;
  let compiled = cache.get(key);
  if (!compiled) {
    if (cache.size >= CACHED_PATTERNS) cache.clear();
    cache.set(key, (compiled = new Pattern(translate(pattern, flags))));
  }
  return compiled;
}

/** Flags as Salt's states take them: a number, a name, or a list of either. */
export function parseFlags(flags: Value): number {
  if (flags === null || typeof flags === 'number') return flags ?? 0;
  if (flags instanceof PyTuple) return parseFlags([...flags.items]);
  if (Array.isArray(flags)) return flags.reduce<number>((all, flag) => all | parseFlags(flag), 0);
  const name = typeof flags === 'string' ? flags.toUpperCase() : '';
  const flag = name === 'NOFLAG' ? 0 : (entryOf(RE, name) ?? entryOf(FLAG_LETTERS, name.toLowerCase()));
  if (flag !== undefined) return flag;
  throw new QctlError(`Invalid re flag given: ${repr(flags)}`, {
    hint: didYouMean(name, Object.keys(RE)) ?? `The flags are ${Object.keys(RE).join(', ')}.`,
  });
}

/** Python's `re.escape`. */
export function escapePattern(text: string): string {
  return text.replace(/[()[\]{}?*+\-|^$\\.&~# \t\n\r\v\f]/g, '\\$&');
}
