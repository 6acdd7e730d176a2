import { schema } from '../../base/untrusted.ts';
import type { EntryOf } from './entries.ts';
import type { HistoryStore } from './store.ts';

/** The last verdict and duration of each of these targets, skips aside. A history that cannot be read has none. */
export function lastOutcomes(store: HistoryStore, targets: readonly string[]): Map<string, EntryOf<'target'>> {
  const [wanted, found] = [new Set(targets), new Map<string, EntryOf<'target'>>()];
  try {
    for (const run of wanted.size > 0 ? store.runs() : []) {
      for (const outcome of run.all('target').reverse()) {
        if (outcome.verdict !== 'skip' && wanted.delete(outcome.target)) found.set(outcome.target, outcome);
      }
      if (wanted.size === 0) break;
    }
  } catch {
    return found;
  }
  return found;
}

const putBack = schema.object({ at: schema.number });

/** Call it before an undo or a rollback changes a qube. It outlasts the pruning of records. */
export const notePutBack = (store: HistoryStore, qube: string): void =>
  store.save('put-back', qube, { at: Date.now() });

/** Whether an undo or a rollback has touched the qube itself since this time, in ms. Ask for its template apart. */
export const wasPutBackSince = (store: HistoryStore, qube: string, time: number): boolean =>
  (store.load('put-back', qube, putBack)?.at ?? -Infinity) >= time;
