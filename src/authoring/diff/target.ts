import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { reportedStates, type ReportedState } from '../../dom0/report/reported-states.ts';
import { DOM0, type TargetOutcome } from '../../dom0/run/events.ts';
import type { FileDiff, NamedDiff, StateName, TargetDiff } from './differences.ts';
import { entriesOf, fieldOf, itemsOf, textOf } from './fields.ts';
import { isPassing, qubeDiffs, type Fleets } from './qubes.ts';

const ACTIONS = ['create', 'change', 'remove'] as const;
const PACKAGE_WORDS = new Map(Object.entries({ installed: 'install', removed: 'remove', purged: 'purge' }));

const nameOf = ({ id, fn }: ReportedState): StateName => ({ id, fn });

/** A line for each `old` and `new` among the changes. */
function sidesIn(changes: Value): string[] {
  return entriesOf(changes).flatMap(([key, value]) =>
    fieldOf(value, 'new') === undefined
      ? sidesIn(value)
      : `${key}: ${textOf(value, 'old') ?? 'none'} -> ${textOf(value, 'new') ?? 'none'}`,
  );
}

const inWords = (state: ReportedState): NamedDiff => ({
  name: state.name,
  change: [state.comment.trim(), ...sidesIn(state.changes)].join('\n'),
  state: nameOf(state),
});

function filesOf(state: ReportedState): FileDiff[] {
  const files = itemsOf(fieldOf(state.forDiff, 'files')).map((file) => ({
    path: textOf(file, 'path') ?? state.name,
    action: ACTIONS.find((action) => action === fieldOf(file, 'action')) ?? 'change',
    diff: textOf(file, 'diff') || undefined,
    attributes: Object.fromEntries(entriesOf(fieldOf(file, 'attributes')).map(([key, value]) => [key, str(value)])),
    state: nameOf(state),
  }));
  if (files.length > 0) return files;
  const { name: path, changes, comment } = state;
  const isNew = fieldOf(changes, 'new') === path || textOf(fieldOf(changes, path), 'directory') === 'new';
  const action = isNew ? 'create' : fieldOf(changes, 'removed') ? 'remove' : 'change';
  return [
    { path, action, diff: textOf(changes, 'diff'), attributes: {}, comment: comment.trim(), state: nameOf(state) },
  ];
}

function packagesOf(state: ReportedState): NamedDiff[] {
  const packages = entriesOf(state.changes).map(([name, sides]) => {
    const [old, next = ''] = [textOf(sides, 'old'), textOf(sides, 'new')];
    const change = old && next ? `${old} -> ${next}` : (PACKAGE_WORDS.get(next) ?? next) || state.comment;
    return { name, change, state: nameOf(state) };
  });
  return packages.length > 0 ? packages : [inWords(state)];
}

type DifferenceKind = 'files' | 'packages' | 'services' | 'qubes' | 'others';

function kindOf({ fn }: ReportedState, target: string): DifferenceKind {
  if (/^(file|ini)\./.test(fn)) return 'files';
  if (fn.startsWith('pkg.')) return 'packages';
  if (fn.startsWith('service.')) return 'services';
  return /^qvm\.(?!(run|label|global_prefs)$)/.test(fn) && target === DOM0 ? 'qubes' : 'others';
}

function errorsOf({ verdict, value, reason = 'it failed' }: TargetOutcome): string[] {
  if (verdict !== 'error') return [];
  const failed = (reportedStates(value) ?? []).filter(({ result }) => result === false);
  const errors = [
    ...itemsOf(value).map(str),
    ...failed.map(({ id, fn, comment }) => `${id} (${fn}): ${comment.trim()}`),
  ];
  return errors.length > 0 ? errors : [reason];
}

/** What one target's dry runs come to. Only dom0 may have had more than one. */
export function targetDiff(target: string, outcomes: readonly TargetOutcome[], fleets: Fleets): TargetDiff {
  const pending = outcomes.flatMap(({ value }) => reportedStates(value) ?? []).filter(({ result }) => result === null);
  const causeOf = (state: ReportedState): string | undefined =>
    target === DOM0 && isPassing(state, fleets) ? 'always' : textOf(state.forDiff, 'cause');
  // With no difference to react to, a reaction is to a state that always runs.
  const differs = pending.some((state) => causeOf(state) === undefined);
  const isAlways = (state: ReportedState): boolean => !differs || causeOf(state) === 'always';
  const of = (kind: DifferenceKind): ReportedState[] =>
    pending.filter((state) => !isAlways(state) && kindOf(state, target) === kind);
  const failure = outcomes.find(({ verdict }) => verdict === 'error');
  const isSkipped = outcomes.every(({ verdict }) => verdict === 'skip');
  return {
    target,
    status: failure ? 'failed' : isSkipped ? 'skipped' : differs ? 'differs' : 'same',
    reason: failure?.reason ?? (isSkipped ? outcomes[0]?.reason : undefined),
    files: of('files').flatMap(filesOf),
    packages: of('packages').flatMap(packagesOf),
    services: of('services').map(inWords),
    qubes: qubeDiffs(of('qubes'), fleets),
    others: of('others').map(inWords),
    always: pending.filter(isAlways).map(nameOf),
    notes: outcomes.flatMap(({ notes }) => notes),
    errors: outcomes.flatMap(errorsOf),
  };
}
