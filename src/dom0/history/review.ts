import { firstFew } from '../../base/diagnostics/wording.ts';
import { isSameFile } from '../../minion/file-marks.ts';
import type { JobResult } from '../../protocol/from-worker/session.ts';
import { reportedStates, type ReportedState } from '../report/reported-states.ts';
import type { TargetRecord } from '../report/target-record.ts';
import { driftedFiles, driftNotes, noteLeft } from './drift.ts';
import type { Recorder } from './recorder.ts';
import type { HistoryStore } from './store.ts';

/** A state that has changed in this many runs on end, with the present one, is pointed out. */
export const RESTLESS_RUNS = 3;
const RUNS_SEARCHED = 20;
const STATES_NAMED = 8;

function restlessNotes(store: HistoryStore, id: number, target: string, states: readonly ReportedState[]): string[] {
  let restless = states.filter(({ changed, result }) => changed && result);
  let runs = 1;
  for (const earlier of restless.length > 0
    ? store
        .ids()
        .filter((each) => each < id)
        .slice(0, RUNS_SEARCHED)
    : []) {
    const own =
      store
        .read(earlier)
        ?.all('target')
        .filter((each) => each.target === target && each.verdict !== 'skip') ?? [];
    if (own.length === 0) continue;
    const changed = new Set(
      own.flatMap((each) => each.states.flatMap((state) => (state.changed ? `${state.fn} ${state.id}` : []))),
    );
    restless = restless.filter((state) => changed.has(`${state.fn} ${state.id}`));
    if (restless.length === 0) break;
    const ids = [...new Set(restless.map((state) => state.id))];
    if (++runs === RESTLESS_RUNS) return [`changed in each of the last ${runs} runs: ${firstFew(ids, STATES_NAMED)}`];
  }
  return [];
}

/** Adds the notes that the history gives to a target's result, and keeps how a real run has left its files. */
export function withHistoryNotes(history: Recorder, record: TargetRecord, result: JobResult): JobResult {
  const [{ target }, { files = [] }, { id }] = [record, result, history];
  const notes = history.attempt((store) => {
    const drifted = files.length > 0 ? driftedFiles(store, target, files) : [];
    history.drifted.set(target, new Set(drifted.map(({ path }) => path)));
    const states = reportedStates(record.secrets.maskValue(result.value)) ?? [];
    if (id === undefined || states.some((state) => state.result === null)) return [];
    if (files.length > 0) noteLeft(store, 'files', target, new Map(files.map(({ path, left }) => [path, left])));
    // A run that broke off has left its files in a way that is not known.
    else if (record.hasBegun && result.error !== undefined) store.remove('files', target);
    const overwritten = drifted.filter(({ found, left }) => !isSameFile(found, left)).map(({ path }) => path);
    return [...driftNotes(overwritten), ...restlessNotes(store, id, target, states)];
  });
  return { ...result, notes: [...(result.notes ?? []), ...(notes ?? [])] };
}
