import type { Context } from '../context/context.ts';
import type { PyDict } from '../render/python/dict.ts';

export interface PillarRequest {
  /** The qube that the pillar is for; dom0's own unless set. */
  readonly qube?: string;
  readonly pillarenv?: string;
  /** The command line's `pillar=`, which pillar files can read and which wins over them. */
  readonly override?: PyDict;
}

/** Renders a target's pillar in dom0. A qube's has no `master` key. */
export function renderPillar(_dom0: Context, _request: PillarRequest = {}): Promise<PyDict> {
  throw new Error('not built yet');
}
