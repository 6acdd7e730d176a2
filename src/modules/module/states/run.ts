import { describeError } from '../../../base/diagnostics/format.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { str } from '../../../base/python/repr.ts';
import type { Value } from '../../../base/python/value.ts';
import { arg } from '../../../engine/context/arg.ts';
import { callFunction } from '../../../engine/context/call.ts';
import { defineState, type StateContext } from '../../../engine/context/define-state.ts';
import { change, type Outcome, type Plan } from '../../../engine/context/plan.ts';
import { HostLostError } from '../../../engine/host/host.ts';
import { moduleCalls, type ModuleCall } from './calls.ts';

const holdsFailure = (value: Value): boolean =>
  value instanceof PyDict && (value.get('result') === false || value.values().some(holdsFailure));

function signalsFailure(returned: Value): boolean {
  if (!(returned instanceof PyDict)) return returned === false;
  return (returned.get('retcode') ?? 0) !== 0 || (returned.get('result') !== true && holdsFailure(returned));
}

async function callAll(calls: readonly ModuleCall[], context: StateContext): Promise<Outcome> {
  const changes = new PyDict();
  const problems: string[] = [];
  for (const call of calls) {
    try {
      const returned = await callFunction(context, call);
      if (signalsFailure(returned)) problems.push(`'${call.fn}' failed: ${str(returned)}`);
      if (!signalsFailure(returned) || call.key === 'ret') changes.set(call.key, returned);
    } catch (error) {
      if (error instanceof HostLostError) throw error;
      problems.push(`'${call.fn}' failed: ${describeError(error)}`);
    }
  }
  return problems.length > 0 ? { failed: true, changes, comment: problems.join('\n') } : { changes };
}

function plan({ name }: { name: string }, context: StateContext): Plan {
  const calls = moduleCalls(name, context);
  const subject = `Module function ${calls.map((call) => call.fn).join(', ')}`;
  const comments = { would: `${subject} is set to execute`, done: `${subject} executed` };
  return { ...change({}, () => callAll(calls, context), comments), always: true };
}

export const run = defineState({
  summary: 'Call execution functions.',
  details: 'It fails if a function returns False, a `retcode` other than 0, or a `result` that is False.',
  args: { returner: arg.unsupported('qctl has no returners.') },
  otherArgs:
    'Either each function is a key with its list of arguments, or `name` is the function and the other keys are its ' +
    'arguments, with `m_name` for its own `name`.',
  plan,
  onWatch: plan,
});
