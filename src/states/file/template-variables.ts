import type { ArgShape } from '../../context/arg.ts';
import { unknownArguments } from '../../context/bind-args.ts';
import type { StateContext } from '../../context/define-state.ts';
import { PyDict } from '../../render/python/dict.ts';
import { formatMode, type Permissions } from '../../system/files/permissions.ts';
import { accumulatorsOf } from './accumulators.ts';

/** What Salt shows to a file's template: its name and permissions, its accumulators, and every undeclared argument. */
export function templateVariables(
  context: StateContext,
  declared: ArgShape,
  name: string,
  { user, group, mode }: Permissions,
): PyDict {
  const { low } = context.state;
  const variables = new PyDict(unknownArguments(declared, low).map((key) => [key, low.get(key) ?? null]));
  variables
    .set('name', name)
    .set('user', user ?? null)
    .set('group', group ?? null);
  variables.set('mode', mode === undefined ? null : formatMode(mode));
  const gathered = [...accumulatorsOf(context, name)];
  if (gathered.length > 0) variables.set('accumulator', new PyDict(gathered.map(([key, { texts }]) => [key, texts])));
  return variables;
}
