import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import type { Chunk } from '../compile/compile.ts';
import { callFunction } from '../context/call.ts';
import type { Context } from '../context/context.ts';
import { pillarRequests } from '../context/pillar-request.ts';
import { reloadPython } from '../extend/python/slot.ts';

/** As in Salt, a state that may have installed what a tree's Python imports need not ask. */
const reloadsModules = ({ low, state, name }: Chunk): boolean =>
  ['reload_modules', 'force_reload_modules'].some((key) => truthy(low.get(key))) ||
  ['pkg', 'pip'].includes(state) ||
  (state === 'file' && name.endsWith('.py'));

export const asksForReload = (chunk: Chunk): boolean =>
  chunk.low.has('reload_grains') || chunk.low.has('reload_pillar') || reloadsModules(chunk);

/** The context for the states that follow one with `reload_grains`, `reload_pillar` or `reload_modules`. */
export async function reloaded(context: Context, chunk: Chunk): Promise<Context> {
  const { low } = chunk;
  if (reloadsModules(chunk)) reloadPython(context);
  if (truthy(low.get('reload_grains')))
    await callFunction(context, { fn: 'saltutil.refresh_grains', args: [], keywords: new PyDict() });
  const request = truthy(low.get('reload_pillar')) && pillarRequests.get(context.pillar);
  return request && context.dom0 ? { ...context, pillar: await context.dom0.renderPillar(context, request) } : context;
}
