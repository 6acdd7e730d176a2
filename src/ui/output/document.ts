import { DOM0, type TargetOutcome } from '../../fleet/run.ts';
import { PyDict } from '../../render/python/dict.ts';
import type { Value } from '../../render/python/value.ts';

/** Salt calls the machine that it runs on `local`. */
export const nameOf = ({ target }: TargetOutcome): string => (target === DOM0 ? 'local' : target);

/** A provision runs in dom0 twice, and both passes belong under its one key. */
export function documentOf(outcomes: readonly TargetOutcome[]): PyDict {
  const targets = new PyDict();
  for (const outcome of outcomes) {
    const earlier = targets.get(nameOf(outcome));
    targets.set(nameOf(outcome), earlier === undefined ? outcome.value : joinPasses(earlier, outcome.value));
  }
  return targets;
}

function joinPasses(first: Value, second: Value): Value {
  if (!(first instanceof PyDict && second instanceof PyDict)) return second;
  const joined = first.copy();
  for (const [key, state] of second) {
    const number = state instanceof PyDict ? state.get('__run_num__') : undefined;
    const renumber = state instanceof PyDict && typeof number === 'number';
    joined.set(key, renumber ? state.copy().set('__run_num__', first.size + number) : state);
  }
  return joined;
}
