// Python's way of matching. `RegExp` has another: it empties a group at each turn of a repeat, lets a reference to an
// unset group match, drops a repeat's last empty turn, and has no conditions. Any of these can change what a file becomes.
import type { CharacterTest } from './characters.ts';

/** The repeats that are under way, innermost first. */
interface Repeat {
  readonly turns: number;
  /** Where its latest optional turn began. */
  readonly turnStart?: number;
  readonly outer: Repeat | undefined;
}

/** A match so far. `marks` holds the start and the end of each group. */
interface PartialMatch {
  at: number;
  marks: readonly (number | undefined)[];
  repeat: Repeat | undefined;
}

export interface MatchAttempt extends PartialMatch {
  readonly text: string;
  start: number;
  /** The ways not yet tried, to go back to. Kept here, since the call stack is too small for a large file. */
  readonly choices: (PartialMatch & { readonly step: Continuation })[];
}

/** Gives the step that follows, or false if the text does not match here. */
export type Continuation = (attempt: MatchAttempt) => Continuation | false;

/** A part of a pattern. */
export interface Part {
  /** The number of characters that it matches; NaN if that varies. */
  readonly width: number;
  /** Set if it is one character. */
  readonly test?: CharacterTest;
  before(next: Continuation): Continuation;
}

export const MATCHED: Continuation = () => false;

export const after = (text: string, at: number): number => at + (text.codePointAt(at)! > 0xffff ? 2 : 1);
export const back = (text: string, at: number): number => at - (text.codePointAt(at - 2)! > 0xffff ? 2 : 1);

function orElse({ choices, marks, repeat }: MatchAttempt, step: Continuation, at: number): void {
  choices.push({ step, at, marks, repeat });
}

/** Follows the steps to the first way that matches, and forgets the other ways. */
function run(first: Continuation, attempt: MatchAttempt): boolean {
  const { choices } = attempt;
  const earlier = choices.length;
  for (let step: Continuation | false = first; step !== MATCHED;) {
    if (step) step = step(attempt);
    else if (choices.length === earlier) return false;
    else ({ step, at: attempt.at, marks: attempt.marks, repeat: attempt.repeat } = choices.pop()!);
  }
  choices.length = earlier;
  return true;
}

const NO_MARKS: PartialMatch['marks'] = [];

export function attemptOn(text: string): MatchAttempt {
  return { text, start: 0, at: 0, marks: NO_MARKS, repeat: undefined, choices: [] };
}

export function runFrom(start: number, first: Continuation, attempt: MatchAttempt): boolean {
  attempt.start = attempt.at = start;
  attempt.marks = NO_MARKS;
  return run(first, attempt);
}

/** A part that matches in one way only. `matches` moves past what it takes. */
export function single(width: number, matches: (attempt: MatchAttempt) => boolean): Part {
  return { width, before: (next) => (attempt) => matches(attempt) && next };
}

export function take(attempt: MatchAttempt, test: CharacterTest): boolean {
  const { text, at } = attempt;
  if (at >= text.length || !test(text.codePointAt(at)!)) return false;
  attempt.at = after(text, at);
  return true;
}

export const character = (test: CharacterTest): Part => ({ ...single(1, (attempt) => take(attempt, test)), test });

export function sequence(parts: readonly Part[]): Part {
  if (parts.length === 1) return parts[0]!;
  return {
    width: parts.reduce((sum, { width }) => sum + width, 0),
    before: (next) => parts.reduceRight((rest, part) => part.before(rest), next),
  };
}

export function alternatives(parts: readonly Part[]): Part {
  if (parts.length === 1) return parts[0]!;
  const either =
    (otherwise: Continuation, first: Continuation): Continuation =>
    (attempt) => (orElse(attempt, otherwise, attempt.at), first);
  return {
    width: parts.every(({ width }) => width === parts[0]!.width) ? parts[0]!.width : NaN,
    before: (next) => parts.map((part) => part.before(next)).reduceRight(either),
  };
}

export function capture(group: number, inside: Part): Part {
  const mark = (index: number): Part =>
    single(0, (attempt) => {
      const marks = attempt.marks.slice();
      marks[index] = attempt.at;
      attempt.marks = marks;
      return true;
    });
  return sequence([mark(2 * group), inside, mark(2 * group + 1)]);
}

export function captured({ text, marks }: MatchAttempt, group: number): string | undefined {
  const [start, end] = [marks[2 * group], marks[2 * group + 1]];
  return start === undefined || end === undefined || end < start ? undefined : text.slice(start, end);
}

export function conditional(group: number, yes: Part, no: Part): Part {
  return {
    width: yes.width === no.width ? yes.width : NaN,
    before(next) {
      const [ifSet, ifUnset] = [yes.before(next), no.before(next)];
      return (attempt) => (captured(attempt, group) === undefined ? ifUnset : ifSet);
    },
  };
}

export function atomic(inside: Part): Part {
  const first = inside.before(MATCHED);
  return single(inside.width, (attempt) => run(first, attempt));
}

export function lookAround(inside: Part, behind: boolean, wanted: boolean): Part {
  const first = inside.before(MATCHED);
  return single(0, (attempt) => {
    const trial = { ...attempt };
    for (let i = 0; behind && i < inside.width && trial.at >= 0; i++) trial.at = back(trial.text, trial.at);
    const found = trial.at >= 0 && run(first, trial);
    if (found) attempt.marks = trial.marks;
    return found === wanted;
  });
}

/** Takes as many characters as it can and gives them back one by one, with no choice to store for each. */
function greedyRun(test: CharacterTest, least: number, most: number, next: Continuation): Continuation {
  return (attempt) => {
    for (let i = 0; i < least; i++) if (!take(attempt, test)) return false;
    const shortest = attempt.at;
    for (let i = least; i < most && take(attempt, test); i++);
    const goOn: Continuation = () => {
      if (attempt.at > shortest) orElse(attempt, goOn, back(attempt.text, attempt.at));
      return next;
    };
    return goOn;
  };
}

function loop(inside: Part, least: number, most: number, lazy: boolean, next: Continuation): Continuation {
  const leave: Continuation = (attempt) => ((attempt.repeat = attempt.repeat!.outer), next);
  const turn: Continuation = (attempt) => {
    const { turns, outer } = attempt.repeat!;
    attempt.repeat = { turns: turns + 1, turnStart: turns < least ? undefined : attempt.at, outer };
    return body;
  };
  const decide: Continuation = (attempt) => {
    const { turns, turnStart } = attempt.repeat!;
    if (turns < least) return turn;
    if (turns >= most || turnStart === attempt.at) return leave;
    orElse(attempt, lazy ? turn : leave, attempt.at);
    return lazy ? leave : turn;
  };
  const body = inside.before(decide);
  return (attempt) => ((attempt.repeat = { turns: 0, outer: attempt.repeat }), decide);
}

export function repeated(inside: Part, least: number, most: number, lazy: boolean): Part {
  return {
    width: most === 0 || inside.width === 0 ? 0 : least === most ? least * inside.width : NaN,
    before: (next) =>
      inside.test && !lazy ? greedyRun(inside.test, least, most, next) : loop(inside, least, most, lazy, next),
  };
}
