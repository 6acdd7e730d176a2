import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { reportedStates } from '../../dom0/report/reported-states.ts';
import { DOM0, type TargetOutcome } from '../../dom0/run/events.ts';
import { KEY_SEPARATOR } from '../../engine/context/state-report.ts';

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

/** A state that both passes hold keeps both results. The second gets its own key, by a mark after its ID. */
function joinPasses(first: Value, second: Value): Value {
  if (!(first instanceof PyDict && second instanceof PyDict)) {
    const changed = (reportedStates(first) ?? []).filter((state) => state.changed).map(({ id }) => id);
    const account = `The first pass had changed: ${changed.join(', ')}`;
    return Array.isArray(second) && changed.length > 0 ? [...second, account] : second;
  }
  const joined = first.copy();
  for (const [key, state] of second) {
    const number = state instanceof PyDict ? state.get('__run_num__') : undefined;
    const renumber = state instanceof PyDict && typeof number === 'number';
    const marked = str(key)
      .split(KEY_SEPARATOR)
      .map((part, index) => (index === 1 ? `${part} (last pass)` : part));
    joined.set(
      first.has(key) ? marked.join(KEY_SEPARATOR) : key,
      renumber ? state.copy().set('__run_num__', first.size + number) : state,
    );
  }
  return joined;
}
