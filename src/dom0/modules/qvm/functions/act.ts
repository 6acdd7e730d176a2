import type { PyObject } from '../../../../base/python/value.ts';
import { arg } from '../../../../engine/context/arg.ts';
import {
  defineFunction,
  type Extras,
  type FunctionContext,
  type FunctionDefinition,
} from '../../../../engine/context/define-function.ts';
import { ACTIONS, perform, type ActionName } from '../states/actions.ts';
import { qubeArg } from './ask.ts';
import { status } from './status.ts';

async function act(
  action: ActionName,
  name: string,
  context: FunctionContext,
  { rest, keywords }: Extras,
): Promise<PyObject> {
  const state = { id: name, sls: undefined, location: undefined, low: keywords, changedWatches: [], lowstate: [] };
  const { failed, comment, changes, tool } = await perform(action, name, rest, keywords, { ...context, state });
  const output = tool && { retcode: tool.status, stdout: tool.stdout, stderr: tool.stderr };
  return status(context, { name: `qvm.${action}`, passed: !failed, comment, changes, ...output });
}

/** The function that does what the state `qvm.ACTION` does. */
function asFunction(action: ActionName): FunctionDefinition {
  return defineFunction({
    effect: 'changes',
    honoursTest: true,
    summary: ACTIONS[action].summary,
    args: { vmname: qubeArg },
    rest: 'One argument as bare words, such as `add office` for `qvm.tags`.',
    keywords: `The arguments of the state \`qvm.${action}\`.`,
    run: ({ vmname }, context, extras) => act(action, vmname, context, extras),
  });
}

export const clone = defineFunction({
  effect: 'changes',
  honoursTest: true,
  summary: ACTIONS.clone.summary,
  args: { vmname: qubeArg, clone: arg.string('The name of the copy.').required() },
  keywords: 'The other arguments of the state `qvm.clone`.',
  run: ({ vmname, clone }, context, { keywords }) =>
    act('clone', clone, context, { rest: [], keywords: keywords.copy().set('source', vmname) }),
});

export const create = asFunction('present');
export const remove = asFunction('absent');
export const prefs = asFunction('prefs');
export const devices = asFunction('devices');
export const service = asFunction('service');
export const features = asFunction('features');
export const firewall = asFunction('firewall');
export const tags = asFunction('tags');
export const start = asFunction('start');
export const shutdown = asFunction('shutdown');
export const kill = asFunction('kill');
export const pause = asFunction('pause');
export const unpause = asFunction('unpause');
export const run = asFunction('run');
