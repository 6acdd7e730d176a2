import type { Value } from '../../../base/python/value.ts';
import type { Context } from '../../../engine/context/context.ts';

export interface Accumulator {
  readonly texts: Value[];
  /** The states that it is meant for. */
  readonly users: Set<string>;
}

const byFile = (): Map<string, Map<string, Accumulator>> => new Map();

/** What `file.accumulated` has gathered for a file in this run, by the accumulator's name. */
export function accumulatorsOf({ memo }: Context, file: string): Map<string, Accumulator> {
  const files = memo.of(byFile);
  if (!files.has(file)) files.set(file, new Map());
  return files.get(file)!;
}
