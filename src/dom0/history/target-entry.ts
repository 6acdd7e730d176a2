import path from 'node:path';
import { toPlain, type Json } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { MASK } from '../../language/secrets/mask.ts';
import type { Secrets } from '../../language/secrets/secrets.ts';
import { reportedStates, type ReportedState } from '../report/reported-states.ts';
import { wasNotReached } from '../report/verdict.ts';
import type { TargetOutcome } from '../run/events.ts';
import type { EntryOf, RecordedState } from './entries.ts';

// A qube writes its own report, so what is kept of one is bounded. Its log has the whole.
const MAX_TEXT_LENGTH = 2000;
const MAX_CHANGES_LENGTH = 8000;
const MAX_LINES = 20;
/** Past this, a target's states lose their comments and changes. Past twice this, they are left out. */
export const MAX_DETAIL_LENGTH = 256 * 1024;

const cut = (text: string): string => (text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH)}...` : text);
const firstLines = (lines: readonly Value[]): string[] => lines.slice(0, MAX_LINES).map((line) => cut(str(line)));

/** A state on a folder, such as `file.recurse`, reports each file under its path. */
export function changedPaths({ fn, name, changes, changed }: ReportedState): string[] {
  if (!changed || !(changes instanceof PyDict) || !/^(file|ini|archive)\./.test(fn)) return [];
  const listed = (key: string): Value[] => [changes.get(key) ?? []].flat();
  const extracted = listed('extracted_files').map((member) => path.join(name, str(member)));
  const paths = [name, ...changes.keys(), ...listed('removed'), ...extracted];
  return [...new Set(paths.flatMap((each) => (typeof each === 'string' && each[0] === '/' ? path.resolve(each) : [])))];
}

/** A secret that stands in an SLS file itself is known only by its key, such as the name of a feature. */
function withoutSecretKeys(data: Json, secrets: Secrets): Json {
  if (data === null || typeof data !== 'object') return data;
  if (Array.isArray(data)) return data.map((item) => withoutSecretKeys(item, secrets));
  const entries = Object.entries(data);
  return Object.fromEntries(
    entries.map(([key, item]) => [key, secrets.isSecretKey(key) ? MASK : withoutSecretKeys(item, secrets)]),
  );
}

function recordedStates(states: readonly ReportedState[], secrets: Secrets): RecordedState[] {
  const kept: RecordedState[] = [];
  let length = 0;
  for (const state of states) {
    const { id, fn, result, changed, comment } = state;
    const bare = { id: cut(id), fn: cut(fn), result: result !== false, changed, comment: '', changes: undefined };
    const paths = changedPaths(state);
    const changes = withoutSecretKeys(toPlain(state.changes), secrets);
    const whole = { ...bare, paths, comment: cut(comment) };
    const forms: RecordedState[] = [
      { ...whole, changes: JSON.stringify(changes).length > MAX_CHANGES_LENGTH ? undefined : changes },
      { ...bare, paths },
      { ...bare, paths: paths.slice(0, 1) },
    ];
    const form = forms.find((one, index) => length + JSON.stringify(one).length <= MAX_DETAIL_LENGTH * (index ? 2 : 1));
    if (!form) break;
    length += JSON.stringify(form).length;
    kept.push(form);
  }
  return kept;
}

/** What the history keeps of one target's end. `value` has its secrets masked. */
export function targetEntry(outcome: TargetOutcome, value: Value, secrets: Secrets): EntryOf<'target'> {
  const { target, verdict, reason, notes, phaseMs } = outcome;
  const { waiting: _, ...working } = phaseMs;
  const notable = (reportedStates(value) ?? []).filter(
    ({ result, changed }) => result === false || (result && changed),
  );
  const states = recordedStates(notable, secrets);
  const leftOut = notable.length - states.length;
  return {
    type: 'target',
    target,
    verdict,
    reason,
    unreached: wasNotReached(outcome) || undefined,
    durationMs: Math.round(Object.values(working).reduce((sum, ms) => sum + ms, 0)),
    states,
    errors: verdict === 'error' && Array.isArray(value) ? firstLines(value) : [],
    notes: [...firstLines(notes), ...(leftOut > 0 ? [`${leftOut} more states changed or failed`] : [])],
  };
}
