import { QctlError } from '../../../base/diagnostics/diagnostic.ts';

/** `undefined` is "cannot tell yet": the answer depends on grains or a pillar that is not known. */
export type Match = boolean | undefined;

export const MAX_PARENTHESES = 100;
export const OPERATORS = new Set(['and', 'or', 'not', '(', ')']);

export const both = (a: Match, b: Match): Match => (a === false || b === false ? false : a && b);
const negate = (a: Match): Match => (a === undefined ? undefined : !a);
const either = (a: Match, b: Match): Match => negate(both(negate(a), negate(b)));

/** A target that cannot be read. As in Salt, it matches nothing and stops nothing. */
export class BadTarget extends QctlError {}

/** Evaluates the words of a compound target. `not` binds tightest, then `and`, which may be left out before `not`. */
export function evaluate(words: readonly string[], matchWord: (word: string) => Match): Match {
  let next = 0;
  const take = (operator: string): boolean => words[next] === operator && ++next > 0;
  const expected = (what: string): BadTarget =>
    new BadTarget(`expected ${what}, but found ${next < words.length ? `'${words[next]}'` : 'its end'}`);

  function operand(depth: number): Match {
    if (depth > MAX_PARENTHESES) throw new BadTarget(`it nests deeper than ${MAX_PARENTHESES} levels`);
    if (take('not')) return negate(operand(depth + 1));
    if (take('(')) {
      const inner = alternatives(depth + 1);
      if (!take(')')) throw expected("')' with a space before it");
      return inner;
    }
    const word = words[next];
    if (word === undefined || OPERATORS.has(word)) throw expected('a name or a pattern');
    next++;
    return matchWord(word);
  }

  function conditions(depth: number): Match {
    let verdict = operand(depth);
    while (take('and') || words[next] === 'not') verdict = both(verdict, operand(depth));
    return verdict;
  }

  function alternatives(depth: number): Match {
    let verdict = conditions(depth);
    while (take('or')) verdict = either(verdict, conditions(depth));
    return verdict;
  }

  const verdict = alternatives(0);
  if (next < words.length) throw expected("'and' or 'or'");
  return verdict;
}
