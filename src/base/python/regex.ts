import { BoundedCache } from '../bounded-cache.ts';
import { QctlError } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/near-name.ts';
import { after, attemptOn, captured, MATCHED, runFrom, type MatchAttempt, type Continuation } from './re/matcher.ts';
import { FLAG_LETTERS, parsePattern, RE, type ParsedPattern } from './re/parser.ts';
import { parseReplacement } from './re/replacement.ts';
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
}

export class PyPattern {
  readonly #first: Continuation;
  readonly #toTheEnd: Continuation;
  /** After an empty match, the next one may start in the same place if it is not empty. */
  readonly #notEmpty: Continuation;

  constructor(private readonly parsed: ParsedPattern) {
    this.#first = parsed.whole.before(MATCHED);
    this.#toTheEnd = parsed.whole.before(({ text, at }) => at === text.length && MATCHED);
    this.#notEmpty = parsed.whole.before(({ start, at }) => at > start && MATCHED);
  }

  search(text: string): PyMatch | undefined {
    return this.findAll(text, 1)[0];
  }

  match(text: string): PyMatch | undefined {
    return this.#matchAt(this.#first, attemptOn(text), 0);
  }

  fullmatch(text: string): PyMatch | undefined {
    return this.#matchAt(this.#toTheEnd, attemptOn(text), 0);
  }

  /** A count of 0 means all. */
  findAll(text: string, count = 0): PyMatch[] {
    const matches: PyMatch[] = [];
    const attempt = attemptOn(text);
    for (let at = 0; at <= text.length && (count === 0 || matches.length < count);) {
      const match = this.#matchAt(matches.at(-1)?.start === at ? this.#notEmpty : this.#first, attempt, at);
      if (match) matches.push(match);
      at = match ? match.end : after(text, at);
    }
    return matches;
  }

  /** Python's `subn`. */
  replace(text: string, replacement: string, count = 0): { text: string; count: number } {
    const fill = parseReplacement(replacement, this.parsed);
    const matches = this.findAll(text, count);
    const parts = matches.map((match, i) => text.slice(matches[i - 1]?.end ?? 0, match.start) + fill(match.groups));
    return { text: parts.join('') + text.slice(matches.at(-1)?.end ?? 0), count: matches.length };
  }

  #matchAt(first: Continuation, attempt: MatchAttempt, start: number): PyMatch | undefined {
    if (!runFrom(start, first, attempt)) return undefined;
    const groups: (string | undefined)[] = [attempt.text.slice(start, attempt.at)];
    while (groups.length < this.parsed.groupCount) groups.push(captured(attempt, groups.length));
    return { start, end: attempt.at, groups };
  }
}

const CACHED_PATTERNS = 512;
const cache = new BoundedCache<PyPattern>(CACHED_PATTERNS);

/** Python's `re.compile`. */
export function compilePattern(pattern: string, flags = 0): PyPattern {
  return cache.of(`${flags} ${pattern}`, () => new PyPattern(parsePattern(pattern, flags)));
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
