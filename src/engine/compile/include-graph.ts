import type { PyDict } from '../../base/python/dict.ts';

/** The SLS files that each SLS of a run brings in. */
export type IncludeGraph = ReadonlyMap<string, readonly string[]>;

/** It is kept beside the high data, which prints as Salt 3006's does. */
export const includeGraphs = new WeakMap<PyDict, IncludeGraph>();

/** Directly or through others. */
export function includedBy(graph: IncludeGraph | undefined, sls: string): Set<string> {
  const found = new Set(graph?.get(sls));
  for (const each of found) graph?.get(each)?.forEach((included) => found.add(included));
  return found;
}
