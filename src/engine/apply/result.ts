import { toDict } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import { PyFloat } from '../../base/python/value.ts';
import type { Chunk } from '../compile/compile.ts';
import { DIFF_KEY } from '../context/state-report.ts';

/** How a state ended. */
export interface ChunkResult {
  /** Null for a change that a dry run would make. */
  readonly result: boolean | null;
  readonly changes: PyDict;
  readonly comment: string;
  readonly warnings?: readonly string[];
  /** Other states do not react to the changes. */
  readonly minor?: boolean;
  /** The name, once its slot has been filled. */
  readonly name?: string;
  /** Where the state says that its changes go. */
  readonly place?: string;
  /** Why the state itself never ran, though it counts as a success. */
  readonly skipped?: 'condition' | 'requisite';
  /** See `foresee`. */
  readonly forDiff?: PyDict;
}

export const succeeded = (comment: string): ChunkResult => ({ result: true, changes: new PyDict(), comment });
export const failure = (comment: string): ChunkResult => ({ result: false, changes: new PyDict(), comment });
export const hasChanges = ({ changes }: ChunkResult): boolean => changes.size > 0;
export const triggers = (ended: ChunkResult): boolean => hasChanges(ended) && !ended.minor;

export interface Timing {
  readonly started: Date;
  readonly durationMs: number;
}

const padded = (part: number, digits = 2): string => String(part).padStart(digits, '0');
const timeOfDay = (date: Date): string =>
  `${padded(date.getHours())}:${padded(date.getMinutes())}:${padded(date.getSeconds())}.${padded(date.getMilliseconds(), 3)}000`;

/** The result as Salt returns it. */
export function saltReturn(chunk: Chunk, ended: ChunkResult, runNumber: number, timing: Timing): PyDict {
  return toDict({
    name: ended.name ?? chunk.name,
    changes: ended.changes,
    result: ended.result,
    comment: ended.comment,
    warnings: ended.warnings,
    __sls__: chunk.sls ?? null,
    __run_num__: runNumber,
    start_time: timeOfDay(timing.started),
    duration: new PyFloat(timing.durationMs),
    __id__: chunk.id,
    __state_ran__: ended.skipped === 'requisite' ? false : undefined,
    [DIFF_KEY]: ended.forDiff,
  });
}
