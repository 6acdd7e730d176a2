import type { Call } from '../context/call.ts';
import type { PillarRequest } from '../pillar/pillar.ts';
import { PyDict } from '../render/python/dict.ts';

/** The `pillarenv=` and `pillar=` of a call. The function itself refuses values of another type. */
export function pillarRequestOf({ fn, keywords }: Call): PillarRequest {
  if (!/^(state|pillar)\./.test(fn)) return {};
  const [pillarenv, override] = [keywords.get('pillarenv'), keywords.get('pillar')];
  return {
    pillarenv: typeof pillarenv === 'string' ? pillarenv : undefined,
    override: override instanceof PyDict ? override : undefined,
  };
}
