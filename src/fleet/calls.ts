import type { Settings } from '../config/settings.ts';
import type { Call } from '../context/call.ts';
import type { PillarRequest } from '../pillar/pillar.ts';
import { PyDict } from '../render/python/dict.ts';
import type { TopOptions } from '../top/assign.ts';

function textOf({ keywords }: Call, name: string): string | undefined {
  const value = keywords.get(name);
  return typeof value === 'string' ? value : undefined;
}

/** The call answers with a report of states. */
export function appliesStates({ fn }: Call): boolean {
  return /^state\.(apply|highstate|sls|sls_id|single|top|high|template|template_str|test)$/.test(fn);
}

/** The only calls whose answer shows secrets. */
export function showsPillar({ fn }: Call): boolean {
  return fn.startsWith('pillar.');
}

/** How the call reads the tops, if it applies what they assign and nothing else. */
export function topsOf(call: Call): TopOptions | undefined {
  const isHighstate = /^state\.(apply|highstate|test)$/.test(call.fn) && call.args.length === 0;
  return isHighstate && !call.keywords.has('mods') ? { saltenv: textOf(call, 'saltenv') } : undefined;
}

/** The `pillarenv=` and `pillar=` of a call. The function itself refuses values of another type. */
export function pillarRequestOf(call: Call, settings: Settings): PillarRequest {
  if (!/^(state|pillar)\./.test(call.fn)) return {};
  const followed = settings.flag('pillarenv_from_saltenv') ? textOf(call, 'saltenv') : undefined;
  const override = call.keywords.get('pillar');
  return {
    pillarenv: textOf(call, 'pillarenv') ?? followed,
    override: override instanceof PyDict ? override : undefined,
  };
}

/** A worker's pillar has `pillar=` in it already. Merged twice, its lists could double. */
export function withoutOverride(call: Call): Call {
  if (!call.fn.startsWith('state.') || !(call.keywords.get('pillar') instanceof PyDict)) return call;
  return { ...call, keywords: new PyDict([...call.keywords].filter(([key]) => key !== 'pillar')) };
}
