import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../../base/python/compare.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { sequenceItems } from '../../../base/python/iterate.ts';
import { str, typeName } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import type { ArgShape } from '../../context/arg.ts';
import type { ChunkResult } from '../../apply/result.ts';
import { bindArguments } from '../../context/bind-args.ts';
import type { StateContext, StateDefinition } from '../../context/define-state.ts';
import { change, failed, unchanged, type Outcome, type Plan } from '../../context/plan.ts';
import { isRunnersKey } from '../../context/runner-args.ts';
import { unavailable, warnOfBroken } from './absent.ts';
import { common, parametersOf, placesOf, type Candidate } from './definition.ts';
import { PythonSession, type Served } from './session.ts';

/** Salt hands these to `**kwargs`, though they are the runner's. */
const HANDED_ON = ['name', 'names', 'aggregate', 'provider', 'force_reload_modules'];

function resultOf(fn: string, returned: Value, { exchange }: Served): ChunkResult {
  const fault = (problem: string): QctlError =>
    new QctlError(`${fn} ${problem}`, { hint: 'A state returns a dict with name, result, changes and comment.' });
  if (!(returned instanceof PyDict)) throw fault(`returned a ${typeName(returned)}`);
  const missing = ['name', 'result', 'changes', 'comment'].filter((key) => !returned.has(key));
  if (missing.length > 0) throw fault(`returned no ${missing.join(', ')}`);
  const [result = null, changes = null, comment = null] = ['result', 'changes', 'comment'].map((key) =>
    returned.get(key),
  );
  if (!(changes instanceof PyDict)) throw fault(`returned a ${typeName(changes)} as its changes`);
  const lines = (value: Value): string[] => (sequenceItems(value) ?? [value]).map(str);
  const warnings = truthy(returned.get('warnings')) ? lines(returned.get('warnings')!) : undefined;
  const text = comment === null ? '' : lines(comment).join('\n');
  exchange.made([changes, text, warnings]);
  return { result: result === null ? null : truthy(result), changes, comment: text, warnings };
}

/** The runner checks the arguments beforehand only where the text leaves no doubt of them. */
function argumentsOf(
  candidates: readonly Candidate[],
  builtIn: StateDefinition | undefined,
): Pick<StateDefinition, 'args' | 'otherArgs' | 'strictArgs'> {
  const sole = candidates.length === 1 && !builtIn ? candidates[0]!.signature : undefined;
  const certain = sole?.isCertain ? sole : undefined;
  const own = Object.entries(parametersOf(candidates)).filter(([name]) => !isRunnersKey(name));
  const isRequired = (name: string): boolean =>
    certain?.parameters.some((one) => one.name === name && !one.fallback) === true;
  const args: ArgShape = Object.fromEntries(own.map(([name, one]) => [name, isRequired(name) ? one.required() : one]));
  return certain && !certain.hasKeywords ? { args, strictArgs: true } : { args, otherArgs: 'Passed on to Python.' };
}

/** What a dry run has returned, as the plan that the runner reports in the same words. */
function planOf({ result, changes, comment, warnings }: ChunkResult): Plan {
  if (result === false) return { ...failed(comment, changes), warnings };
  if (result && changes.size === 0) return { ...unchanged(comment), warnings };
  return { ...change(changes, () => undefined, { would: comment }), certain: result ?? undefined, warnings };
}

function outcomeOf({ result, changes, comment, warnings = [] }: ChunkResult, { emit, state }: StateContext): Outcome {
  for (const message of warnings) emit({ type: 'warning', diagnostic: { message, location: state.location } });
  return { failed: result === false, undecided: result === null, changes, comment };
}

/** A state of a tree's Python as the runner knows states. It cannot plan: as in Salt, it keeps its own dry run. */
export function pythonState(fn: string, candidates: readonly Candidate[], builtIn?: StateDefinition): StateDefinition {
  const declared = common(candidates, builtIn);
  const { paths } = placesOf(declared)!;
  const [family, fun = ''] = fn.split('.');

  async function run(name: string, low: PyDict, context: StateContext): Promise<ChunkResult> {
    const internal = low.keys().filter((key) => isRunnersKey(str(key)) && !HANDED_ON.includes(str(key)));
    const message = { type: 'state', name, paths, low, internal };
    const served = await PythonSession.request(context, { message, enters: paths, given: low });
    if (served.type === 'returned') return resultOf(name, served.value, served);
    throw served.type === 'raised' ? served.errorOf(served.failure) : unavailable(served, 'state', name);
  }

  const planner =
    (method: 'plan' | 'onWatch'): StateDefinition['plan'] =>
    async ({ name }, context) => {
      const { low } = context.state;
      const [called, given] = method === 'plan' ? [fn, low] : [`${family}.mod_watch`, low.copy().set('sfun', fun)];
      if (builtIn?.[method]) {
        const message = { type: 'look-up', name: called, paths };
        const served = await PythonSession.request(context, { message, enters: paths });
        if (served.type === 'absent') {
          warnOfBroken(served, 'state', called);
          return builtIn[method]({ ...bindArguments(fn, builtIn.args, low), name }, context);
        }
      }
      if (context.test) return planOf(await run(called, given, context));
      return change({}, async () => outcomeOf(await run(called, given, context), context));
    };
  const reacts = builtIn?.onWatch !== undefined || candidates.some(({ module }) => module.members.has('mod_watch'));
  return {
    ...declared,
    ...argumentsOf(candidates, builtIn),
    plan: planner('plan'),
    onWatch: reacts ? planner('onWatch') : undefined,
  };
}
