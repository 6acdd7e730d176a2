import type { Context } from '../context/context.ts';
import type { Assignment } from './assignment.ts';

export interface TopOptions {
  /** Read only this environment's top, as `saltenv=` does. */
  readonly saltenv?: string;
  /** Read these `.top` files, whether enabled or not, in place of the top files. */
  readonly topFiles?: readonly { readonly saltenv: string; readonly path: string }[];
}

/** What the tops in `context.files` assign to this target, in order. */
export function assignedStates(_context: Context, _options: TopOptions = {}): Promise<Assignment[]> {
  throw new Error('not built yet');
}
