import { numeric, truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { ReportedState } from '../../dom0/report/reported-states.ts';
import { KEY_SEPARATOR, readStateKey } from '../../engine/context/state-report.ts';

/** One entry of what a state run returns, read for showing. */
export interface ShownState extends ReportedState {
  readonly warnings: readonly string[];
  readonly started: string | undefined;
  readonly durationMs: number;
}

const linesOf = (value: Value): string[] =>
  Array.isArray(value) ? value.map(str) : value === null ? [] : [str(value)];

function shown(key: Value, entry: PyDict): ShownState {
  const field = (name: string): Value => entry.get(name) ?? null;
  return {
    ...readStateKey(str(key)),
    result: field('result') === null ? null : field('result') === true,
    changes: field('changes'),
    changed: truthy(field('changes')),
    comment: linesOf(field('comment')).join('\n'),
    warnings: linesOf(field('warnings')),
    started: entry.has('start_time') ? str(field('start_time')) : undefined,
    durationMs: Number(numeric(field('duration')) ?? 0),
  };
}

/** The states in run order, or nothing where the value is not the result of a state run. */
export function stateResults(value: Value): ShownState[] | undefined {
  if (!(value instanceof PyDict)) return undefined;
  const entries: [Value, PyDict][] = [];
  for (const [key, entry] of value) {
    if (!(entry instanceof PyDict && entry.has('result') && str(key).includes(KEY_SEPARATOR))) return undefined;
    entries.push([key, entry]);
  }
  const position = ([, entry]: [Value, PyDict]): number => Number(numeric(entry.get('__run_num__') ?? 0));
  return entries.sort((a, b) => position(a) - position(b)).map(([key, entry]) => shown(key, entry));
}
