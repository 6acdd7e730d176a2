import { QctlError } from '../../../../base/diagnostics/diagnostic.ts';
import { describeError } from '../../../../base/diagnostics/format.ts';
import { PyDict } from '../../../../base/python/dict.ts';
import { repr, str } from '../../../../base/python/repr.ts';
import type { Value } from '../../../../base/python/value.ts';
import { bindArguments } from '../../../../engine/context/bind-args.ts';
import { readsOther, type StateContext, type StateDefinition } from '../../../../engine/context/define-state.ts';
import { carryOut, type Changes } from '../../../../engine/context/plan.ts';
import { warnOfUnknownArguments } from '../args.ts';
import type { QubesToolResult } from '../tools.ts';
import { absent } from './absent.ts';
import { exists, halted, missing, running } from './assertions.ts';
import { clone } from './clone.ts';
import { devices } from './devices.ts';
import { features } from './features.ts';
import { firewall } from './firewall.ts';
import { kill, pause, shutdown, start, unpause } from './power.ts';
import { prefs } from './prefs.ts';
import { present } from './present.ts';
import { run } from './run.ts';
import { service } from './service.ts';
import { tags } from './tags.ts';

/** The states that `qvm.vm` and the qvm functions are made of, in the order in which `qvm.vm` takes them. */
export const ACTIONS = {
  exists,
  running,
  missing,
  halted,
  absent,
  present,
  clone,
  prefs,
  devices,
  service,
  features,
  firewall,
  tags,
  unpause,
  pause,
  shutdown,
  kill,
  start,
  run,
} satisfies Record<string, StateDefinition>;

export type ActionName = keyof typeof ACTIONS;

export interface ActionResult {
  readonly failed: boolean;
  /** It made a change, or in a dry run would have. */
  readonly acted: boolean;
  /** As a plan's. */
  readonly always?: boolean;
  readonly changes: Changes;
  readonly comment: string;
  readonly tool?: QubesToolResult;
}

/** Bare words stand for one argument: `qvm.tags work add office`, `qvm.prefs work memory`, `qvm.run work ls`. */
function withWords(action: ActionName, words: readonly Value[], keywords: PyDict): PyDict {
  const [first, ...rest] = words.map(str);
  if (first === undefined || first === 'list') return keywords;
  const given = keywords.copy();
  if (action === 'run') return given.set('cmd', [first, ...rest]);
  if (action === 'prefs') return first === 'set' ? given : given.set('get', first === 'get' ? rest : [first, ...rest]);
  if (!Object.hasOwn(ACTIONS[action].args, first))
    throw new QctlError(`qvm.${action} cannot take the word ${repr(first)}`);
  if (action === 'devices') return given.set(first, new PyDict(rest.map((device) => [device, []])));
  if (action !== 'features' || first !== 'set') return given.set(first, rest);
  const pairs = rest.map((word): [string, string] => [word.replace(/=.*/s, ''), word.replace(/^[^=]*=?/, '')]);
  // The command line has already taken `name=value` words for keywords.
  return new PyDict([['set', new PyDict([...pairs, ...keywords])]]);
}

/** Plans one action and, unless this is a dry run, makes its change. */
export async function perform(
  action: ActionName,
  name: string,
  words: readonly Value[],
  keywords: PyDict,
  context: StateContext,
): Promise<ActionResult> {
  const definition: StateDefinition = ACTIONS[action];
  try {
    const given = withWords(action, words, keywords);
    warnOfUnknownArguments(`qvm.${action}`, definition.args, given, context, (key) => readsOther(definition, key));
    const args = { ...bindArguments(`qvm.${action}`, definition.args, given), name };
    const plan = await definition.plan(args, { ...context, state: { ...context.state, low: given } });
    const { comment = '', ...outcome } = await carryOut(plan, context.test);
    return {
      ...outcome,
      comment,
      ...(plan.kind === 'change' ? { acted: true, always: plan.always } : { acted: false }),
    };
  } catch (error) {
    if (!(error instanceof QctlError)) throw error;
    return { failed: true, acted: false, changes: {}, comment: describeError(error) };
  }
}
