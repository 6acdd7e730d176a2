import { firstFew } from '../../base/diagnostics/wording.ts';
import { schema } from '../../base/untrusted.ts';
import { isSameFile, MAX_FILE_MARKS, type FileMark } from '../../minion/file-marks.ts';
import { settingName, type QubeSetting } from './settings.ts';
import type { HistoryStore } from './store.ts';

// Drift is what is no longer as qctl's last run left it. The store has that for each target's files, as marks, and for
// the settings of each qube that dom0's states manage.

const NAMED_IN_A_NOTE = 8;
const text = schema.string(Infinity);
const left = schema.object({ left: schema.list(schema.list(schema.optional(text), 2), Infinity) });

export type DriftKind = 'files' | 'settings';

/** A setting that is not set has no value. */
export const leftIn = (store: HistoryStore, kind: DriftKind, qube: string): Map<string, string | undefined> =>
  new Map((store.load(kind, qube, left)?.left ?? []).map(([key = '', value]) => [key, value]));

/** What has not been managed for longest is forgotten first. */
export function noteLeft(
  store: HistoryStore,
  kind: DriftKind,
  qube: string,
  now: ReadonlyMap<string, string | undefined>,
): void {
  const before = leftIn(store, kind, qube);
  if ([...now].every(([key, value]) => before.has(key) && before.get(key) === value)) return;
  const others = [...before].filter(([key]) => !now.has(key));
  store.save(kind, qube, { left: [...others, ...now].slice(-MAX_FILE_MARKS) });
}

/** Stands for a secret value, of which nothing is known but that it was set. No setting can hold a NUL. */
export const SECRET = '\0';

export function hasDrifted(before: ReturnType<typeof leftIn>, setting: QubeSetting, now: string | undefined): boolean {
  const key = settingName(setting);
  return before.has(key) && (before.get(key) === SECRET ? now === undefined : before.get(key) !== now);
}

export function driftedFiles(store: HistoryStore, target: string, marks: readonly FileMark[]): FileMark[] {
  const before = leftIn(store, 'files', target);
  return marks.filter(({ path, found }) => !isSameFile(before.get(path) ?? found, found));
}

export const driftNotes = (names: readonly string[]): string[] =>
  names.length === 0
    ? []
    : [
        `overwrote or edited drift, which was changed by hand or by another program since qctl's last run: ${firstFew(names, NAMED_IN_A_NOTE)}`,
      ];
