import { PyDict } from '../../base/python/dict.ts';
import type { Value } from '../../base/python/value.ts';
import { DIFF_KEY, KEY_SEPARATOR, readStateKey } from '../../engine/context/state-report.ts';

/** One entry of what a state run returns. */
export interface ReportedState {
  readonly id: string;
  readonly name: string;
  /** Such as `file.managed`. */
  readonly fn: string;
  /** Anything but true, or the null of a dry run, counts as false. */
  readonly result: boolean | null;
  readonly changes: Value;
  readonly changed: boolean;
  readonly comment: string;
  /** What a dry run with `diff=True` adds. */
  readonly forDiff?: Value;
}

function reportedState(key: Value, entry: Value): ReportedState | undefined {
  if (typeof key !== 'string' || key.split(KEY_SEPARATOR).length < 4 || !(entry instanceof PyDict)) return undefined;
  const { id, name, fn } = readStateKey(key);
  const result = entry.get('result');
  const changes = entry.get('changes') ?? new PyDict();
  const comment = entry.get('comment');
  return {
    id,
    name,
    fn,
    result: result === null ? null : result === true,
    changes,
    changed: changes instanceof PyDict && changes.size > 0,
    comment: typeof comment === 'string' ? comment : '',
    forDiff: entry.get(DIFF_KEY),
  };
}

/** The states of a report, or nothing for any other value. */
export function reportedStates(value: Value): ReportedState[] | undefined {
  if (!(value instanceof PyDict)) return undefined;
  const states: (ReportedState | undefined)[] = [];
  value.forEach((entry, key) => states.push(reportedState(key, entry)));
  return states.every((state) => state !== undefined) ? states : undefined;
}
