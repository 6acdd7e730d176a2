import { toDict } from '../../base/python/data.ts';
import type { PyDict } from '../../base/python/dict.ts';
import type { StateContext } from '../context/define-state.ts';
import type { Plan } from '../context/plan.ts';

/** Whether this run's dry run is to report what `qctl diff` needs as well. */
export const diffRequest = (): { isAsked: boolean } => ({ isAsked: false });

const CONDITIONS = ['onlyif', 'unless', 'creates'];
const TRIGGERS = ['onchanges', 'onchanges_any', 'onfail', 'onfail_any', 'onfail_all', 'prereq'];

/** Why a change is planned, where that is not something that the state found. */
function causeOf({ always }: Plan, low: PyDict, reacts: boolean): 'always' | 'reaction' | undefined {
  if (reacts) return 'reaction';
  if (!always || CONDITIONS.some((key) => low.has(key))) return undefined;
  return TRIGGERS.some((key) => low.has(key)) ? 'reaction' : 'always';
}

/** For `qctl diff`, it resolves to what Salt's report of a dry run's change lacks. */
export async function foresee(plan: Plan, context: StateContext, reacts: boolean): Promise<PyDict | undefined> {
  if (!context.test || plan.kind !== 'change') return undefined;
  if (!context.memo.of(diffRequest).isAsked) return undefined;
  const files: PyDict[] = [];
  for (const { path, action, diff, attributes } of plan.files ?? []) {
    files.push(toDict({ path, action, diff: await diff?.(), attributes: toDict(attributes ?? {}) }));
  }
  return toDict({ cause: causeOf(plan, context.state.low, reacts), files });
}
