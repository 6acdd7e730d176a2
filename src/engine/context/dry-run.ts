import { QctlError, withoutExcerpt } from '../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../base/python/compare.ts';
import type { PyDict } from '../../base/python/dict.ts';
import { arg } from './arg.ts';
import { bindArguments } from './bind-args.ts';
import type { Context } from './context.ts';
import type { FunctionDefinition } from './define-function.ts';

/** The names under which people ask for a dry run. */
export const DRY_RUN = /^(test|dry[-_]?run)$/i;

// As in Python, any word would be true, so `test=Flase` would apply nothing and succeed.
export const testArg = arg.custom('True or False', 'Only report what would change.', (value) =>
  typeof value === 'string' && !/^(true)?$/i.test(value) ? undefined : truthy(value),
);

export const hasDryRun = ({ effect, honoursTest }: FunctionDefinition): boolean =>
  effect === 'states' || honoursTest === true;

/**
 * Takes a request for a dry run out of a call's keywords, or throws if the function cannot honour it. `test` is unset
 * where the call does not say.
 */
export function takeDryRun(
  fn: string,
  definition: FunctionDefinition,
  keywords: PyDict,
): { readonly test?: boolean; readonly keywords: PyDict } {
  const isRequest = (key: unknown): key is string =>
    typeof key === 'string' && DRY_RUN.test(key) && !Object.hasOwn(definition.args, key);
  const names = definition.effect === 'reads' ? [] : keywords.keys().filter(isRequest);
  if (names.length === 0) return { keywords };
  const shape = Object.fromEntries(names.map((name) => [name, testArg]));
  const answers = Object.values(bindArguments(fn, shape, keywords));
  const test = answers.includes(true) || answers.find((answer) => answer === false);
  if (test && !hasDryRun(definition)) {
    throw new QctlError(`${fn} has no dry run, so it was not called`, {
      hint: `Leave out ${names[0]}= to call it. Every state has a dry run, as in: state.single cmd.run COMMAND test=True`,
    });
  }
  const others = keywords.copy();
  for (const name of names) others.delete(name);
  return { test, keywords: others };
}

/** For a call that does not say: as in Salt, `test: True` in the settings, the grains or the pillar asks for one. */
export function isDryRunUnasked({ test, grains, pillar, emit }: Context, definition: FunctionDefinition): boolean {
  const source = test ? undefined : [grains, pillar].find((values) => values.get('test') === true);
  if (source && hasDryRun(definition)) {
    const message = `this is a dry run, because of 'test: True' in the ${source === grains ? 'grains' : 'pillar'}`;
    const origin = source.originOf('test');
    const location = origin && withoutExcerpt(origin);
    emit({ type: 'warning', diagnostic: { message, location, hint: 'To make the changes, add test=False.' } });
  }
  return test || source !== undefined;
}
