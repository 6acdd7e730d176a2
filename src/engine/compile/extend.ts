import { merge } from '../../base/merge.ts';
import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins, type Origin } from '../../base/python/origin.ts';
import type { Value } from '../../base/python/value.ts';
import { about, keyOf, type Declaration, type DeclaredState } from './declaration.ts';
import type { Problems } from './problems.ts';
import { StateIndex } from './state-index.ts';

/** The arguments that an extension adds to. It replaces any other. */
const ACCUMULATED =
  /^(?:(?:require|watch|onchanges|onfail)(?:_any)?|onfail_all|onfail_stop|prereq|prerequired|listen)$/;

/** The lists that were made here, with their origins. They may grow in place; any other may be shared by an anchor. */
const ownLists = new WeakMap<readonly Value[], (Origin | undefined)[]>();

function accumulated(old: Value[], added: readonly Value[]): Value[] {
  const list = ownLists.has(old) ? old : [...old];
  const origins = ownLists.get(old) ?? old.map((_, index) => itemOrigins.get(old)?.[index]);
  for (const [index, item] of added.entries()) {
    list.push(item);
    origins.push(itemOrigins.get(added)?.[index]);
  }
  ownLists.set(list, origins);
  itemOrigins.set(list, origins);
  return list;
}

function extended(old: PyDict, arg: PyDict, key: string): PyDict {
  const [before = null, after] = [old.get(key), arg.get(key)];
  if (ACCUMULATED.test(key) && Array.isArray(before) && Array.isArray(after)) {
    return old.copy().set(key, accumulated(before, after));
  }
  return merge(new PyDict().set(key, before, old.originOf(key)), arg, { strategy: 'overwrite' });
}

/** Lays one argument over those of a state. */
export function extendArgument({ args }: DeclaredState, arg: PyDict): void {
  const key = keyOf(arg);
  if (key === undefined) return;
  let known = false;
  for (const [index, old] of args.entries()) {
    known ||= keyOf(old) === key;
    if (keyOf(old) === key) args[index] = extended(old, arg, key);
    else if (key === 'name' && keyOf(old) === 'names') args[index] = arg;
  }
  if (!known) args.push(arg);
}

/** Applies the `extend` sections, in order. */
export function applyExtensions(
  declarations: readonly Declaration[],
  extensions: readonly Declaration[],
  problems: Problems,
): void {
  if (extensions.length === 0) return;
  const index = new StateIndex(declarations);
  for (const extension of extensions) {
    const [module] = extension.states.keys();
    const named = index.find(module, extension.id);
    const target = index.withId(extension.id) ?? (named.length === 1 ? named[0]?.owner : undefined);
    if (!target) {
      const problem = 'cannot be extended: it is not part of the high state';
      const reference = { module, name: extension.id };
      problems.add(() => ({ ...about(extension, problem, undefined, index.explain(module, extension.id)), reference }));
      continue;
    }
    for (const added of extension.states.values()) {
      const state = target.states.get(added.module);
      if (!state) target.states.set(added.module, added);
      else added.args.forEach((arg) => extendArgument(state, arg));
      if (state && added.functions.length > 0) state.functions = added.functions;
    }
  }
}
