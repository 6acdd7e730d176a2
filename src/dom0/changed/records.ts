import { schema, type Checked, type Schema } from '../../base/untrusted.ts';
import type { HistoryStore } from '../history/store.ts';
import { LOOKUP_KINDS } from './lookups.ts';

const { list, number, object, oneOf, optional, record } = schema;
const text = schema.string(Infinity);
const anything: Schema<unknown> = (value) => value;

const goodRun = object({
  at: number,
  /** The call with its secrets masked, and how it read the tops, for `explain changed` to ask the same. */
  call: anything,
  tops: anything,
  /** A digest of each thing that the run depended on, by what that is. */
  facts: record(text, Infinity),
  /** The boots that kept its templates' newest root volume from it, by qube. */
  behind: record(text, Infinity),
  lookups: list(object({ kind: oneOf(...LOOKUP_KINDS), saltenv: text, path: text, digest: text }), Infinity),
});

/** `stamp` is new after each run that may have changed the qube. The qubes on a template depend on the template's. */
const qubeRecord = object({ stamp: text, good: optional(goodRun) });

export type GoodRun = Checked<typeof goodRun>;
export type ChangeRecord = Checked<typeof qubeRecord>;

export const loadRecord = (store: HistoryStore, qube: string): ChangeRecord | undefined =>
  store.load('changed', qube, qubeRecord);

export const saveRecord = (store: HistoryStore, qube: string, saved: ChangeRecord): void =>
  store.save('changed', qube, saved);

/** Call it before anything changes a qube. `--changed` then runs that qube, and those on it. */
export function forgetRecord(store: HistoryStore, qube: string): void {
  try {
    store.remove('changed', qube);
  } catch (error) {
    // The records are root's, and a run by any other user is like a change made by hand.
    if ((error as NodeJS.ErrnoException).code !== 'EACCES') throw error;
  }
}
