import { PyDict } from '../../../base/python/dict.ts';
import type { Value } from '../../../base/python/value.ts';
import type { ArgShape } from '../../../engine/context/arg.ts';
import type { StateContext } from '../../../engine/context/define-state.ts';
import { formatMode, type Permissions } from '../../../system/files/permissions.ts';
import { extraVariables, type StateVariables } from '../../../system/files/template.ts';
import { accumulatorsOf } from './accumulators.ts';

/** All that the state adds for a template in `contents`. */
export function accumulatorVariable(context: StateContext, name: string): [string, Value][] {
  const gathered = [...accumulatorsOf(context, name)];
  return gathered.length > 0 ? [['accumulator', new PyDict(gathered.map(([key, { texts }]) => [key, texts]))]] : [];
}

/** What Salt shows to a source's template: its name and permissions, its accumulators, and every undeclared argument. */
export function templateVariables(
  context: StateContext,
  declared: ArgShape,
  name: string,
  { user, group, mode }: Permissions,
): StateVariables {
  return new Map<string, Value>([
    ...extraVariables(declared, context.state.low),
    ['name', name],
    ['user', user ?? null],
    ['group', group ?? null],
    ['mode', mode === undefined ? null : formatMode(mode)],
    ...accumulatorVariable(context, name),
  ]);
}
