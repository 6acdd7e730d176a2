import type { PyDict } from './python/dict.ts';

export interface MergeOptions {
  /** `smart` unless set; also `recurse`, `overwrite`, `aggregate`, `list` and `none`. */
  readonly strategy?: string;
  readonly mergeLists?: boolean;
}

/** Salt's `dictupdate.merge`, as a new dict. Origins carry over, and record what each value replaced. */
export function merge(_base: PyDict, _over: PyDict, _options: MergeOptions = {}): PyDict {
  throw new Error('not built yet');
}
