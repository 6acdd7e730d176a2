import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { toDict } from '../../../base/python/data.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { perform } from '../../apply/perform.ts';
import { lookUp } from '../../context/call.ts';
import type { Context } from '../../context/context.ts';
import type { StateDefinition } from '../../context/define-state.ts';

/** qctl declares arguments in an order of its own. In Salt, `name` and those that are required come first. */
function positionalNames(fn: string, { args }: StateDefinition): string[] {
  const second = { 'file.managed': 'source', 'file.append': 'text', 'file.prepend': 'text' }[fn];
  const required = Object.keys(args).filter((name) => args[name]!.facts.required);
  return [...new Set(['name', ...(second ? [second] : required)])];
}

/** Runs one state for `__states__`, and gives what Salt's state function would return. */
export async function callState(context: Context, fn: string, args: readonly Value[], given: PyDict): Promise<PyDict> {
  const names = positionalNames(fn, lookUp(context.states, 'state', fn));
  if (args.length > names.length)
    throw new QctlError(`${fn} takes only ${names.join(', ')} by position; name the others`);
  const low = new PyDict([...args.map((value, index): [Value, Value] => [names[index]!, value]), ...given]);
  if (!low.has('name')) throw new QctlError(`${fn} needs a name`);
  const [state = '', fun = ''] = fn.split('.');
  const name = str(low.get('name')!);
  low.set('state', state).set('fun', fun).set('__id__', name);
  const chunk = { id: name, name, state, fun, sls: undefined, saltenv: context.saltenv, location: undefined, low };
  // The temporary folders of the calling state stay until that one ends.
  const host = { ...context.host, endState: () => Promise.resolve() };
  const { result, changes, comment, warnings } = await perform(
    { ...context, host },
    { chunk, lowstate: [], changedWatches: [] },
    (diagnostic) => context.emit({ type: 'warning', diagnostic }),
  );
  return toDict({ name, result, changes, comment, warnings });
}
