import { describeError } from '../../base/diagnostics/format.ts';
import { schema, type Checked } from '../../base/untrusted.ts';
import type { AdminRequest } from '../../qubesd/client.ts';
import { persistently } from '../../qubesd/persist.ts';
import { getProperty } from '../../qubesd/properties.ts';
import { listRevisions, revisionsToKeep } from '../../qubesd/revisions.ts';
import { markIdle, withoutIdle, type QubeIdentity } from '../history/idle-revisions.ts';
import type { Run } from '../run/run.ts';
import { LastWill } from './last-will.ts';

const SET_TO_KEEP = 'admin.vm.volume.Set.revisions_to_keep';
const { list, number, object, optional } = schema;
const text = schema.string(Infinity);

const heldVolume = object({
  name: text,
  /** Its revisions before the boot. */
  before: list(text, Infinity),
  /** `revisions_to_keep` as it was found, and as it is held. */
  found: number,
  held: number,
});
type HeldVolume = Checked<typeof heldVolume>;

/** Kept in the store for as long as a hold lasts, so that the next run can end one that a kill has left. */
export const holdNote = object({
  uuid: text,
  volumes: list(heldVolume, Infinity),
  mayChange: schema.boolean,
  /** The record of the run. */
  run: optional(number),
});
export type HoldNote = Checked<typeof holdNote>;

/** Raises a template's `revisions_to_keep` for one boot, so that its halt pushes out nothing that is worth keeping. */
export class RevisionHold implements QubeIdentity {
  readonly #will: LastWill;

  constructor(
    private readonly run: Run,
    readonly qube: string,
    readonly note: HoldNote,
  ) {
    this.#will = new LastWill(run.admin);
  }

  /** Reads the volumes, and changes nothing yet. */
  static async read(run: Run, qube: string, purpose: Pick<HoldNote, 'mayChange' | 'run'>): Promise<RevisionHold> {
    const { admin } = run;
    async function volume(name: string): Promise<HeldVolume> {
      const [before, found] = await Promise.all([listRevisions(admin, qube, name), revisionsToKeep(admin, qube, name)]);
      return { name, before, found, held: found };
    }
    const [uuid, ...volumes] = await persistently(() =>
      Promise.all([getProperty(admin, qube, 'uuid'), volume('root'), volume('private')]),
    );
    return new RevisionHold(run, qube, { ...purpose, uuid: uuid.value, volumes });
  }

  get uuid(): string {
    return this.note.uuid;
  }

  get root(): HeldVolume {
    return this.note.volumes[0]!;
  }

  /** Every revision that counts is to stay. With `andNext`, so is the root's from this boot, even if none is kept. */
  keepAll(andNext: boolean): Promise<void> {
    return this.#hold((volume) => Math.max(this.#reaching(volume, Infinity), Number(andNext && volume === this.root)));
  }

  /** For a boot that has changed something: the user's own number holds, but idle revisions do not count towards it. */
  keepAsUsual(): Promise<void> {
    return this.#hold((volume) => this.#reaching(volume, volume.found - 1));
  }

  /** If this process dies from here on, the halt is seen through before the number is put back. */
  async halting(): Promise<void> {
    const shutdown = { method: 'admin.vm.Shutdown', dest: this.qube, arg: 'wait' };
    if (this.#restoring().length > 0) await this.#will.set([shutdown, ...this.#restoring()]);
  }

  /** The revisions that a volume has gained, and all that it has. */
  async gained({ name, before }: HeldVolume): Promise<{ fresh: string[]; all: string[] }> {
    const all = await persistently(() => listRevisions(this.run.admin, this.qube, name));
    return { fresh: all.filter((id) => !before.includes(id)), all };
  }

  async markIdle(): Promise<void> {
    for (const volume of this.note.volumes) {
      const { fresh, all } = await this.gained(volume);
      this.run.history.attempt((store) => markIdle(store, this, volume.name, fresh, all));
    }
  }

  /** Puts `revisions_to_keep` back, unless somebody has set it meanwhile. If that fails, the note stays. */
  async restore(): Promise<void> {
    try {
      for (const volume of this.note.volumes.filter(({ found, held }) => found !== held)) {
        const now = await persistently(() => revisionsToKeep(this.run.admin, this.qube, volume.name));
        if (now === volume.held) await this.#set(volume, volume.found);
        volume.held = volume.found;
      }
      this.#save();
    } finally {
      await this.#will.revoke();
    }
  }

  async release(): Promise<void> {
    await this.restore();
    this.run.history.attempt((store) => store.remove('holds', this.qube));
  }

  /** How many must be kept, with the one to come, for the newest `count` of those that are not idle to stay. */
  #reaching({ name, before }: HeldVolume, count: number): number {
    const counting = this.run.history.attempt((store) => withoutIdle(store, this, name, before)) ?? before;
    const oldest = count > 0 ? counting.slice(-count)[0] : undefined;
    return oldest === undefined ? 0 : before.length - before.indexOf(oldest) + 1;
  }

  #restoring(): AdminRequest[] {
    return this.note.volumes.flatMap(({ name, found, held }) =>
      found === held ? [] : { method: SET_TO_KEEP, dest: this.qube, arg: name, payload: String(found) },
    );
  }

  #save(): void {
    this.run.history.attempt((store) => store.save('holds', this.qube, this.note));
  }

  #set({ name }: HeldVolume, count: number): Promise<string> {
    return persistently(() => this.run.admin.call(SET_TO_KEEP, this.qube, name, String(count)));
  }

  /** A raise is noted before it is made, and a lowering after, so that no death leaves a number that is not put back. */
  async #hold(needed: (volume: HeldVolume) => number): Promise<void> {
    for (const volume of this.note.volumes) {
      const [was, count] = [volume.held, Math.max(volume.found, needed(volume))];
      if (volume.found < 0 || count === was) continue;
      try {
        if (count < was) await this.#set(volume, count);
        volume.held = count;
        this.#save();
        await this.#will.set(this.#restoring());
        if (count > was) await this.#set(volume, count);
      } catch (error) {
        // The old `file` pool keeps one at most.
        const message = `cannot keep ${count} revisions of its ${volume.name} volume: ${describeError(error)}`;
        this.run.emit({ target: this.qube, type: 'warning', diagnostic: { message } });
      }
    }
    this.#save();
  }
}
