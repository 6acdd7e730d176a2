import { QctlError, type Diagnostic } from '../../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../../base/diagnostics/near-name.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { fnmatch } from '../../../base/python/fnmatch.ts';
import { inNetwork, parseIp } from '../../../base/python/ipaddress.ts';
import { compilePattern, RE } from '../../../base/python/regex.ts';
import type { Context } from '../../context/context.ts';
import { loadGrainsNamed } from '../../context/late-grains.ts';
import { addressesOf } from './addresses.ts';
import { BadTarget, evaluate, type Match } from './logic.ts';
import { expandNodegroup, wordsOf } from './nodegroups.ts';
import { matchesSubdict, type Compare } from './subdict.ts';

/** What a target is matched against. Grains or a pillar that are not known yet are `undefined`. */
export interface Subject {
  readonly id: string;
  readonly grains: PyDict | undefined;
  /** Given the keys and the value that a target names, it may answer with just the part that decides the match. */
  readonly pillar: (path: readonly string[]) => PyDict | undefined;
  readonly nodegroups: PyDict;
  readonly warn: (diagnostic: Diagnostic) => void;
}

export function subjectOf({ id, grains, pillar, settings, emit }: Context): Subject {
  const warn = (diagnostic: Diagnostic): void => emit({ type: 'warning', diagnostic });
  return { id, grains, pillar: () => pillar, nodegroups: settings.dict('nodegroups'), warn };
}

/** With the late grains that these targets, or the nodegroups, name. */
export async function subjectFor(context: Context, targets: readonly string[]): Promise<Subject> {
  const subject = subjectOf(context);
  await loadGrainsNamed(context, ...targets, ...subject.nodegroups.values());
  return subject;
}

type Matcher = (target: string, subject: Subject, delimiter: string) => Match;

const byGlob: Compare = (text, pattern) => fnmatch(text, pattern.toLowerCase());
const exactly: Compare = (text, pattern) => text === pattern.toLowerCase();
const byRegex: Compare = (text, pattern) => {
  try {
    return compilePattern(pattern, RE.IGNORECASE).match(text) !== undefined;
  } catch (error) {
    throw error instanceof QctlError ? new BadTarget(error.message) : error;
  }
};

function onGrains(compare: Compare): Matcher {
  return (target, { id, grains }, delimiter) => {
    const known = grains ?? (target.split(delimiter)[0] === 'id' ? new PyDict([['id', id]]) : undefined);
    return known && matchesSubdict(known, target, delimiter, compare);
  };
}

function onPillar(compare: Compare): Matcher {
  return (target, subject, delimiter) => {
    const pillar = subject.pillar(target.split(delimiter));
    return pillar && matchesSubdict(pillar, target, delimiter, compare);
  };
}

function ipcidr(target: string, { grains }: Subject): Match {
  const network = parseIp(target);
  if (!network) throw new BadTarget('it is neither an IP address nor a network');
  return grains && addressesOf(grains).some((address) => inNetwork(address, network));
}

function data(): never {
  const hint = 'Put the value in a grain or in the pillar, and match that.';
  throw new BadTarget("the data matcher reads a minion's datastore, which is always empty here", { hint });
}

const PREFIXED = /^(?:([GPIJ])(.)?|([LSER]))@(.+)$/s;
const PREFIXES: Readonly<Record<string, string>> = {
  G: 'grain',
  P: 'grain_pcre',
  I: 'pillar',
  J: 'pillar_pcre',
  L: 'list',
  S: 'ipcidr',
  E: 'pcre',
};

function matchWords(words: readonly string[], subject: Subject): Match {
  return evaluate(words, (word) => {
    const [, nested, delimiter = ':', flat, pattern = ''] = PREFIXED.exec(word) ?? [];
    const letter = nested ?? flat;
    if (letter === undefined) return fnmatch(subject.id, word);
    const matcher = MATCHERS.get(PREFIXES[letter] ?? '');
    if (!matcher) throw new BadTarget(`qctl has no matcher ${letter}@`);
    return matcher(pattern, subject, delimiter);
  });
}

/** Salt pastes a nodegroup's words in with no parentheses. qctl does the same, and says so where that matters. */
function compound(target: string, subject: Subject): Match {
  const expanded = (before: string[], after: string[]): string[] =>
    wordsOf(target).flatMap((word) => {
      if (!word.startsWith('N@')) return [word];
      return [...before, ...expandNodegroup(word.slice(2), subject.nodegroups), ...after];
    });
  const verdict = matchWords(expanded([], []), subject);
  if (target.includes('N@') && verdict !== undefined && matchWords(expanded(['('], [')']), subject) === !verdict) {
    const message = `in '${target}', the operators around a nodegroup bind to its first and last words only`;
    subject.warn({ message, hint: "Write '( N@name )' to treat the group as a whole." });
  }
  return verdict;
}

const MATCHERS: ReadonlyMap<string, Matcher> = new Map<string, Matcher>([
  ['compound', compound],
  ['glob', (target, { id }) => fnmatch(id, target)],
  ['pcre', (target, { id }) => compilePattern(target).match(id) !== undefined],
  ['list', (target, { id }) => target.split(',').includes(id)],
  ['nodegroup', (target, subject) => matchWords(expandNodegroup(target, subject.nodegroups), subject)],
  ['grain', onGrains(byGlob)],
  ['grain_pcre', onGrains(byRegex)],
  ['pillar', onPillar(byGlob)],
  ['pillar_pcre', onPillar(byRegex)],
  ['pillar_exact', onPillar(exactly)],
  ['ipcidr', ipcidr],
  ['data', data],
]);

/** Whether a target, read by one of Salt's matchers, takes in the subject. */
export function matchTarget(matcher: string, target: string, subject: Subject, delimiter = ':'): Match {
  const match = MATCHERS.get(matcher);
  if (!match) {
    const hint = didYouMean(matcher, MATCHERS.keys()) ?? `The matchers are: ${[...MATCHERS.keys()].join(', ')}.`;
    throw new QctlError(`there is no matcher '${matcher}'`, { hint });
  }
  try {
    return match(target, subject, delimiter);
  } catch (error) {
    if (!(error instanceof BadTarget)) throw error;
    subject.warn({ message: `the target '${target}' matches nothing: ${error.message}`, hint: error.hint });
    return false;
  }
}
