import type { Context } from '../context/context.ts';
import type { SourceLocation } from '../diagnostics/diagnostic.ts';
import type { PyDict } from '../render/python/dict.ts';
import type { Assignment } from '../top/assignment.ts';

/** One state to run. */
export interface Chunk {
  readonly id: string;
  readonly name: string;
  /** The module, such as `file`. */
  readonly state: string;
  readonly fun: string;
  readonly sls: string | undefined;
  readonly saltenv: string;
  /** Where its ID was written. */
  readonly location: SourceLocation | undefined;
  /** Salt's low chunk, as `state.show_lowstate` prints it. Each key carries its origin. */
  readonly low: PyDict;
}

/** Renders the assigned files and all that they include, into Salt's high data. */
export function renderHigh(_context: Context, _assignments: readonly Assignment[]): Promise<PyDict> {
  throw new Error('not built yet');
}
/** Checks high data, resolves `extend`, `exclude`, `names`, `use` and the `_in` forms, and orders the chunks. */
export function compileHigh(_context: Context, _high: PyDict): Chunk[] {
  throw new Error('not built yet');
}
