import type { PyDict } from '../../base/python/dict.ts';
import { arg } from './arg.ts';

export const pillarEncArg = arg.choice(['gpg'], 'Decrypt the values in `pillar` with this renderer.');

export interface PillarRequest {
  /** The qube that the pillar is for; dom0's own unless set. */
  readonly qube?: string;
  readonly pillarenv?: string;
  /** The command line's `pillar=`, which pillar files can read and which wins over them. */
  readonly override?: PyDict;
  /** `pillar_enc=gpg`: the override holds encrypted values. */
  readonly encrypted?: boolean;
  /** Lets pillar files read the pillar itself, as they can for a qube, with `pillar=` and under `pillar.items`. */
  readonly readsItself?: boolean;
}

/** What each pillar that dom0 has rendered was rendered for. */
export const pillarRequests = new WeakMap<PyDict, PillarRequest>();
