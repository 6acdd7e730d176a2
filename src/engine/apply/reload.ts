import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import type { Chunk } from '../compile/compile.ts';
import { callFunction } from '../context/call.ts';
import type { Context } from '../context/context.ts';
import { pillarRequests } from '../context/pillar-request.ts';

export const asksForReload = ({ low }: Chunk): boolean => low.has('reload_grains') || low.has('reload_pillar');

/** The context for the states that follow one with `reload_grains` or `reload_pillar`. */
export async function reloaded(context: Context, { low }: Chunk): Promise<Context> {
  if (truthy(low.get('reload_grains')))
    await callFunction(context, { fn: 'saltutil.refresh_grains', args: [], keywords: new PyDict() });
  const request = truthy(low.get('reload_pillar')) && pillarRequests.get(context.pillar);
  return request && context.dom0 ? { ...context, pillar: await context.dom0.renderPillar(context, request) } : context;
}
