import type { Context } from '../context/context.ts';
import type { PyDict } from '../render/python/dict.ts';
import type { TopOptions } from './assign.ts';
import type { Assignment } from './assignment.ts';

export interface Prediction {
  /** What is assigned for sure. */
  readonly assignments: readonly Assignment[];
  /** False where more may match once the qube's own grains are known. */
  readonly certain: boolean;
}

/** Tells from dom0 what the tops would assign to a qube. `pillar` is asked only where the answer depends on it. */
export type TopPredictor = (qube: {
  readonly id: string;
  readonly pillar: () => Promise<PyDict>;
}) => Promise<Prediction>;

export function topPredictor(_dom0: Context, _options: TopOptions = {}): TopPredictor {
  throw new Error('not built yet');
}
