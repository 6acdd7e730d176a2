import { didYouMean } from '../../../base/diagnostics/near-name.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { argumentNames } from '../../../engine/context/bind-args.ts';
import { lookUp, type Call } from '../../../engine/context/call.ts';
import type { StateContext } from '../../../engine/context/define-state.ts';
import { DRY_RUN } from '../../../engine/context/dry-run.ts';
import { ownArguments } from '../../../engine/context/runner-args.ts';

/** A call, and the key in `changes` that gets what it returns. */
export interface ModuleCall extends Call {
  readonly key: string;
}

/** `- cmd.run: [uptime, {cwd: /}]`. After a colon, a key may hold a label, so that one function can be called twice. */
function callByKey(key: string, written: Value, { functions }: StateContext): ModuleCall {
  const fn = key.split(':')[0]!;
  lookUp(functions, 'function', fn);
  const items = [written ?? []].flat();
  const keywords = new PyDict(items.flatMap((item) => (item instanceof PyDict ? [...item] : [])));
  return { key, fn, args: items.filter((item) => !(item instanceof PyDict)), keywords };
}

/** `- name: cmd.run` with the arguments beside it. One that clashes with a state's own is written `m_name`. */
function callByName(fn: string, given: PyDict, { functions, emit }: StateContext): ModuleCall {
  const definition = lookUp(functions, 'function', fn);
  const known = argumentNames(definition.args);
  const call = { key: 'ret', fn, args: [] as Value[], keywords: new PyDict() };
  for (const [key, value] of given) {
    const name = str(key).replace(/^m_(?=(names?|fun|state|saltenv)$)/, '');
    if (known.includes(name) || (DRY_RUN.test(name) && definition.effect !== 'reads'))
      call.keywords.set(name, value, given.originOf(key));
    else if (name === 'kwargs' && value instanceof PyDict) for (const pair of value) call.keywords.set(...pair);
    else if (definition.rest && Array.isArray(value)) call.args.push(...value);
    else {
      const message = `${fn} has no argument '${name}'; it is ignored`;
      const hint = didYouMean(name, known) ?? (definition.keywords && 'Put further arguments under kwargs.');
      emit({ type: 'warning', diagnostic: { message, hint, location: given.originOf(key) } });
    }
  }
  // Further positional arguments can only follow the declared ones.
  const leading = call.args.length > 0 ? Object.keys(definition.args).slice(0, definition.positional) : [];
  call.args.unshift(...leading.map((name) => call.keywords.get(name) ?? null));
  for (const name of leading) call.keywords.delete(name);
  return call;
}

/** The calls that a `module` state asks for, in either of Salt's two ways of writing them. */
export function moduleCalls(name: string, context: StateContext): ModuleCall[] {
  const given = ownArguments(context.state.low);
  const byKey = given.size > 0 && given.keys().every((key) => str(key).includes('.'));
  return byKey
    ? [...given].map(([key, value]) => callByKey(str(key), value, context))
    : [callByName(name, given, context)];
}
