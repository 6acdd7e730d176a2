import { schema, type Checked, type Schema } from '../../base/untrusted.ts';

// A run's record is a file of JSON lines, each one of these entries. docs/history.md describes the format.

export const HISTORY_VERSION = 1;

const { boolean, list, number, object, oneOf, optional, tagged } = schema;
const text = schema.string(Infinity);
const texts = list(text, Infinity);
const anything: Schema<unknown> = (value) => value;

const recordedState = object({
  id: text,
  fn: text,
  result: boolean,
  changed: boolean,
  /** The files and folders that it changed, as far as its report tells. */
  paths: texts,
  comment: text,
  /** Left out where they are too long. */
  changes: anything,
});

const flag = optional(boolean);
const selection = object({
  targets: optional(texts),
  exclude: optional(texts),
  all: flag,
  templates: flag,
  standalones: flag,
  app: flag,
});

export const historyEntry = tagged({
  begun: object({
    version: oneOf(HISTORY_VERSION),
    at: number,
    command: texts,
    /** By the folder of each root that is in git. */
    commits: schema.record(text, Infinity),
    selection: optional(selection),
  }),
  queued: object({ target: text }),
  target: object({
    target: text,
    verdict: oneOf('ok', 'skip', 'error'),
    reason: optional(text),
    /** It was skipped only because dom0 failed, or the run was interrupted. */
    unreached: flag,
    /** From its start to its halt, without the wait for its turn. */
    durationMs: number,
    /** Those that changed or failed. */
    states: list(recordedState, Infinity),
    /** Why there is no report of states. */
    errors: texts,
    notes: texts,
  }),
  /** The command is given again, as only now are all secrets known that it may hold. */
  ended: object({ at: number, command: texts, exitCode: number, errors: texts }),

  /** A template's root volume was replaced, and this revision holds what it was. */
  root: object({ qube: text, uuid: text, revision: text }),
  /** A value that is not set is left out. So is a new one that `isSecret`. */
  setting: object({
    qube: text,
    uuid: text,
    kind: oneOf('property', 'feature', 'tag', 'firewall'),
    name: text,
    old: optional(text),
    new: optional(text),
    isSecret: flag,
  }),
  created: object({ qube: text, uuid: text }),
  cloned: object({ qube: text, source: text, sourceUuid: text }),
  /** A revision of a created qube that the run itself has caused. Any after the last of these comes from its use. */
  unused: object({ qube: text, revision: text }),
  irreversible: object({ qube: text, what: text }),
  'rolled-back': object({ qube: text }),
  /** `step` counts the entries `root`, `setting` and `created`, from 0. */
  undone: object({ step: number, at: number }),
});

export type HistoryEntry = Checked<typeof historyEntry>;
export type EntryOf<Type extends HistoryEntry['type']> = Extract<HistoryEntry, { type: Type }>;
export type RecordedState = Checked<typeof recordedState>;

/** One run, as far as its record goes. One that was killed, or is still going on, has no end. */
export class PastRun {
  constructor(
    readonly id: number,
    readonly begun: EntryOf<'begun'>,
    private readonly entries: readonly HistoryEntry[],
  ) {}

  all<Type extends HistoryEntry['type']>(...types: Type[]): EntryOf<Type>[] {
    return this.entries.filter((entry): entry is EntryOf<Type> => types.includes(entry.type as Type));
  }

  get ended(): EntryOf<'ended'> | undefined {
    return this.all('ended')[0];
  }

  get command(): readonly string[] {
    return (this.ended ?? this.begun).command;
  }

  /** The targets that were waiting or at work when the record stops. */
  get unfinished(): string[] {
    const open = new Set<string>();
    for (const { type, target } of this.all('queued', 'target')) open[type === 'queued' ? 'add' : 'delete'](target);
    return [...open];
  }
}
