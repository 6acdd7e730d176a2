import type { ArgShape } from '../../context/arg.ts';
import { unknownArguments } from '../../context/bind-args.ts';
import type { StateContext } from '../../context/define-state.ts';
import { PyDict } from '../../render/python/dict.ts';
import type { Value } from '../../render/python/value.ts';
import { formatMode, type Permissions } from '../../system/files/permissions.ts';
import type { StateVariables } from '../../system/files/template.ts';
import { accumulatorsOf } from './accumulators.ts';

/** What Salt shows to a file's template: its name and permissions, its accumulators, and every undeclared argument. */
export function templateVariables(
  context: StateContext,
  declared: ArgShape,
  name: string,
  { user, group, mode }: Permissions,
): StateVariables {
  const { low } = context.state;
  const variables = new Map<string, Value>();
  unknownArguments(declared, low).forEach((key) => variables.set(key, low.get(key) ?? null));
  variables
    .set('name', name)
    .set('user', user ?? null)
    .set('group', group ?? null);
  variables.set('mode', mode === undefined ? null : formatMode(mode));
  const gathered = [...accumulatorsOf(context, name)];
  if (gathered.length > 0) variables.set('accumulator', new PyDict(gathered.map(([key, { texts }]) => [key, texts])));
  return variables;
}
