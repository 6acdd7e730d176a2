import { didYouMean } from '../../../../base/diagnostics/near-name.ts';
import { section } from '../../../../base/diagnostics/sections.ts';
import { toDict } from '../../../../base/python/data.ts';
import { PyDict } from '../../../../base/python/dict.ts';
import { str } from '../../../../base/python/repr.ts';
import type { Value } from '../../../../base/python/value.ts';
import { arg, type Arg } from '../../../../engine/context/arg.ts';
import { defineState, type StateContext } from '../../../../engine/context/define-state.ts';
import { Memo } from '../../../../engine/context/memo.ts';
import { keywordsOf } from '../../../../engine/context/pairs.ts';
import { change, failed, unchanged } from '../../../../engine/context/plan.ts';
import { ownArguments } from '../../../../engine/context/runner-args.ts';
import { ACTIONS, perform, type ActionName, type ActionResult } from './actions.ts';

const NAMES = Object.keys(ACTIONS) as ActionName[];

interface VmAction {
  readonly action: ActionName;
  readonly mayFail: boolean;
  readonly items: readonly Value[];
}

function readOrder(value: Value): Omit<VmAction, 'items'>[] | undefined {
  if (!Array.isArray(value)) return undefined;
  const steps = value.map((item) => {
    const [key, mode] = item instanceof PyDict ? ([...item][0] ?? [null, null]) : [item, null];
    return { action: NAMES.find((name) => name === key), mayFail: /pass/i.test(str(mode)) };
  });
  return steps.every((step): step is Omit<VmAction, 'items'> => step.action !== undefined) ? steps : undefined;
}

async function performAll(name: string, steps: readonly VmAction[], context: StateContext): Promise<ActionResult> {
  const changes: Record<string, PyDict> = {};
  const comments: string[] = [];
  let [hasFailed, acted, always] = [false, false, true];
  for (const { action, mayFail, items } of steps) {
    const words = items.filter((item) => !(item instanceof PyDict));
    const result: ActionResult | undefined = hasFailed
      ? undefined
      : await perform(action, name, words, keywordsOf(items), context);
    comments.push(section(action, result?.comment));
    if (!result) continue;
    if (toDict(result.changes).size > 0) changes[`qvm.${action}`] = toDict(result.changes);
    hasFailed = result.failed && !mayFail;
    acted ||= result.acted;
    always &&= !result.acted || result.always === true;
  }
  return { failed: hasFailed, acted, always, changes, comment: comments.join('\n\n') };
}

const actionArgs = Object.fromEntries(
  NAMES.map((action) => [action, arg.value(`The arguments of \`qvm.${action}\`, as a list.`)]),
) as Record<ActionName, Arg<Value | undefined>>;

export const vm = defineState({
  summary: 'Run several qvm states on one qube.',
  details: 'They run in the order of the table, not as written. After a failure the rest are skipped.',
  dom0Only: true,
  otherArgs: 'Any other key fails the state.',
  args: {
    ...actionArgs,
    actions: arg.custom(
      "a list of qvm.vm's actions",
      'Another order. An item `ACTION: pass` may fail harmlessly.',
      readOrder,
    ),
  },
  async plan({ name, actions, ...given }, context) {
    const order = actions ?? NAMES.map((action) => ({ action, mayFail: false }));
    const listed = order.map(({ action }) => action);
    const keys = ownArguments(context.state.low).keys().map(str);
    const stray = keys.find((key) => key !== 'actions' && !listed.some((action) => action === key));
    if (stray) return failed(`Unknown action keyword: ${stray}\n${didYouMean(stray, listed) ?? ''}`.trim());
    const steps = order.flatMap((step) => {
      const items = given[step.action];
      return items === undefined
        ? []
        : [{ ...step, items: Array.isArray(items) ? items : items === null ? [] : [items] }];
    });

    // Each action builds on the one before, so they are foreseen together, and planned afresh one by one when run.
    const forecast = await performAll(
      name,
      steps,
      context.test ? context : { ...context, test: true, memo: new Memo() },
    );
    if (forecast.failed && (context.test || !forecast.acted)) return failed(forecast.comment);
    if (!forecast.acted) return unchanged(forecast.comment);
    const plan = change(forecast.changes, () => performAll(name, steps, context), { would: forecast.comment });
    return { ...plan, always: forecast.always };
  },
});
