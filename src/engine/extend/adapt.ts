import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { describeError } from '../../base/diagnostics/format.ts';
import { toPlain } from '../../base/python/data.ts';
import type { Value } from '../../base/python/value.ts';
import { Arg, type ArgShape } from '../context/arg.ts';
import type { FunctionDefinition } from '../context/define-function.ts';
import type { StateDefinition } from '../context/define-state.ts';
import type { Outcome, Plan } from '../context/plan.ts';
import type { Mapping, TreeFunction, TreeState } from './definitions.ts';
import { Exchange } from './exchange.ts';
import { dictFromPlain, fromPlain } from './from-plain.ts';
import { located, type CodeOrigin } from './guard.ts';
import { moduleContextOf } from './target.ts';

// Nothing has type-checked a tree's code, so all that it hands over is checked here.

const hasMethod = (exported: unknown, name: string): boolean =>
  typeof (exported as Record<string, unknown> | null | undefined)?.[name] === 'function';

function declaredArgs({ summary, args }: Partial<TreeState | TreeFunction>, entry: CodeOrigin): ArgShape {
  const fault = (problem: string): QctlError => new QctlError(problem, { location: { file: entry.file } });
  if (typeof summary !== 'string') throw fault("it needs a 'summary': one sentence on what it does");
  if (typeof args !== 'object' || args === null) throw fault("it needs 'args'; write args: {} if it takes none");
  const checked = Object.entries(args).map(([name, declared]): [string, Arg<unknown>] => {
    if (!(declared instanceof Arg)) throw fault(`its argument '${name}' is not declared as in arg.string('...')`);
    const read: Arg<unknown>['read'] = (given) => {
      try {
        return declared.read(given);
      } catch (error) {
        // A QctlError says that the value is wrong. Any other is a fault in the code of `arg.custom`.
        if (error instanceof QctlError) throw error;
        throw new QctlError(`could not be read: ${describeError(located(error, entry.file))}`);
      }
    };
    return [name, new Arg(declared.facts, read)];
  });
  return Object.fromEntries(checked);
}

function checkedText(comment: unknown): string {
  if (typeof comment === 'string') return comment;
  throw new QctlError(`a comment must be a string, not ${typeof comment}`);
}

function checkedOutcome(outcome: Outcome | void): Outcome {
  const { failed, changes, comment } = outcome ?? {};
  return {
    failed: failed === true,
    changes: changes === undefined ? undefined : dictFromPlain(changes, 'what changed'),
    comment: comment === undefined ? undefined : checkedText(comment),
  };
}

/** Reports the parts of a plan or an outcome that are shown. */
function told<T extends Plan | Outcome>(ending: T, exchange: Exchange): T {
  const { changes, comment, comments = {}, warnings } = ending as Outcome & { comments?: object; warnings?: unknown };
  exchange.made([changes, comment, Object.values(comments), warnings]);
  return ending;
}

function checkedPlan(plan: Plan | undefined, exchange: Exchange): Plan {
  if (plan?.kind === 'unchanged') return { ...plan, comment: checkedText(plan.comment) };
  if (plan?.kind === 'failed')
    return { ...plan, changes: checkedOutcome(plan).changes, comment: checkedText(plan.comment) };
  if (plan?.kind !== 'change') throw new QctlError('a plan must return unchanged(...), change(...) or failed(...)');
  if (typeof plan.apply !== 'function') {
    throw new QctlError('the second argument of change() must be a function', {
      hint: 'Write change(changes, () => ...), so that a dry run can leave it out.',
    });
  }
  const apply = (): Promise<Outcome> => exchange.run(async () => told(checkedOutcome(await plan.apply()), exchange));
  return { ...plan, changes: dictFromPlain(plan.changes, 'what would change'), apply };
}

/** A tree's state as the runner knows states. Nothing for an export that is no state. */
export function adaptState(exported: unknown, loading: CodeOrigin): StateDefinition | undefined {
  if (!hasMethod(exported, 'plan')) return undefined;
  const state = exported as TreeState;
  const planner =
    (method: 'plan' | 'onWatch'): StateDefinition['plan'] =>
    (args, context) => {
      const { id, sls, low, changedWatches } = context.state;
      const exchange = new Exchange(context, loading.file, low);
      const given = moduleContextOf(exchange, { state: { id, sls, low: toPlain(low) as Mapping, changedWatches } });
      return exchange.run(async () => told(checkedPlan(await state[method]?.(args, given), exchange), exchange));
    };
  return {
    ...state,
    args: declaredArgs(state, loading),
    place: undefined,
    plan: planner('plan'),
    onWatch: state.onWatch && planner('onWatch'),
  };
}

/** A tree's function as callers know functions. Nothing for an export that is no function. */
export function adaptFunction(exported: unknown, loading: CodeOrigin): FunctionDefinition | undefined {
  if (!hasMethod(exported, 'run')) return undefined;
  const fn = exported as TreeFunction;
  const run: FunctionDefinition['run'] = (args, context, { rest, keywords }) => {
    const exchange = new Exchange(context, loading.file, [args, rest, keywords]);
    const given = moduleContextOf(exchange, { setExitCode: context.setExitCode });
    const extras = { rest: rest.map((item) => toPlain(item)), keywords: toPlain(keywords) as Mapping };
    const work = async (): Promise<Value> => fromPlain((await fn.run(args, given, extras)) ?? null, 'the result');
    return exchange.run(async () => exchange.made(await work()));
  };
  const { summary, details, rest, positional, keywords, effect = 'changes' } = fn;
  if (effect !== 'reads' && effect !== 'changes') throw new QctlError("its 'effect' must be 'reads' or 'changes'");
  return {
    effect,
    mayOnlyRead: true,
    summary,
    details,
    args: declaredArgs(fn, loading),
    rest,
    positional,
    keywords,
    run,
  };
}
