import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../../base/python/dict.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg } from '../../context/arg.ts';
import { bindCall } from '../../context/call.ts';
import type { Context } from '../../context/context.ts';
import type { FunctionDefinition } from '../../context/define-function.ts';
import { HostLostError } from '../../host/host.ts';
import { unavailable, warnOfBroken } from './absent.ts';
import { common, parametersOf, placesOf, type Candidate } from './definition.ts';
import { PythonSession } from './session.ts';
import { pythonSlot } from './slot.ts';

const READS_TEST = /\b(?!__opts__)\w+(\.get\(|\.pop\(|\[)["']test["']/;
const NAME = String.raw`(\w+\.\w+)`;
const TESTS_FOR_FUNCTION = new RegExp(
  String.raw`["']${NAME}["']\s+(?:not\s+)?in\s+salt\b|\bsalt(?:\.|\[["'])${NAME}["'\]]*\s+is\s|\bsalt\.get\(\s*["']${NAME}`,
  'g',
);

/** Makes the change that Python has made to its copy of an argument. */
function refill(old: Value | undefined, changed: Value): void {
  if (Array.isArray(old) && Array.isArray(changed)) {
    old.length = 0;
    for (const item of changed) old.push(item);
  } else if (old instanceof PyDict && changed instanceof PyDict) {
    for (const key of old.keys()) if (!changed.has(key)) old.delete(key);
    for (const [key, value] of changed) old.set(key, value, old.originOf(key));
  }
}

/** A function of a tree's Python as callers know functions. Python itself binds the arguments. */
export function pythonFunction(
  fn: string,
  candidates: readonly Candidate[],
  builtIn?: FunctionDefinition,
): FunctionDefinition {
  const declared = common(candidates, builtIn);
  const { paths } = placesOf(declared)!;
  const readsTest = candidates.some(({ signature }) => signature?.hasKeywords && READS_TEST.test(signature.body));
  return {
    ...declared,
    effect: builtIn?.effect ?? 'changes',
    honoursTest: builtIn?.honoursTest,
    pillar: builtIn?.pillar === 'shown' ? 'shown' : undefined,
    outputter: builtIn?.outputter,
    mayOnlyRead: true,
    args: { ...parametersOf(candidates), ...(readsTest && { test: arg.value('It is among the keywords.') }) },
    positional: 0,
    rest: 'Passed on to Python by position.',
    keywords: 'Passed on to Python.',
    async run(bound, context, { rest: args, keywords: others }) {
      const named = Object.entries(bound).filter(([, value]) => value !== undefined) as [string, Value][];
      const keywords = new PyDict([...named, ...others]);
      const served = await PythonSession.request(context, {
        message: { type: 'function', name: fn, paths, args, keywords },
        enters: paths,
        given: [args, keywords],
        onlyLooks: context.renderDepth !== undefined,
      });
      if (served.type === 'raised') throw served.errorOf(served.failure);
      if (served.type === 'absent') {
        if (!builtIn) throw unavailable(served, 'function', fn);
        warnOfBroken(served, 'function', fn);
        const call = bindCall(builtIn, { fn, args, keywords });
        return builtIn.run(call.bound, context, call.extras);
      }
      for (const { index, value } of served.changed ?? []) refill(args[index], served.exchange.made(value));
      if (served.exitCode) context.setExitCode(served.exitCode);
      return served.exchange.made(served.value);
    },
  };
}

/** Learns whether the Python functions that a template tests for, as in `'a.b' in salt`, exist on this target. */
export async function settle(context: Context, template: string): Promise<void> {
  const { absent } = context.memo.of(pythonSlot);
  for (const [, ...spellings] of template.matchAll(TESTS_FOR_FUNCTION)) {
    const name = spellings.find(Boolean)!;
    if (!context.functions.names(name.split('.')[0]).includes(name)) continue;
    const { paths, isBuiltIn = true } = placesOf(context.functions.get(name)) ?? {};
    if (!paths || isBuiltIn) continue;
    try {
      const message = { type: 'look-up', name, paths };
      const { type } = await PythonSession.request(context, { message, enters: paths, onlyLooks: true });
      if (type === 'absent') absent.add(name);
    } catch (error) {
      // Where Python cannot be run, as in `lint`, the function counts as there, and a call of it says more.
      if (error instanceof HostLostError || !(error instanceof QctlError)) throw error;
    }
  }
}
