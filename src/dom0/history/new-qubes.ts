import type { AdminClient } from '../../qubesd/client.ts';
import { listRevisions } from '../../qubesd/revisions.ts';
import { bootOf } from '../power/started-qubes.ts';
import type { Recorder } from './recorder.ts';

/** All that dom0 can see of a qube's use: the newest revision of its private volume, and the boot that it is in. */
interface Trace {
  readonly revision: string | undefined;
  readonly boot: string;
}

const UNTOUCHED: Trace = { revision: undefined, boot: '' };

/** Tells a run's own boots of the qubes that it has made from anyone else's, after which undo must keep the qube. */
export class NewQubes {
  /** Those that nothing but the run has touched, as it last left them. */
  readonly #unused = new Map<string, Trace>();

  constructor(
    private readonly admin: AdminClient,
    private readonly history: Pick<Recorder, 'add'>,
  ) {}

  add(qube: string): void {
    this.#unused.set(qube, UNTOUCHED);
  }

  /** Goes around whatever the run does that starts a qube, halts it or replaces its private volume. */
  async own<T>(qube: string, change: () => Promise<T>): Promise<T> {
    const left = this.#unused.get(qube);
    const found = left && (await this.#trace(qube));
    this.#unused.delete(qube);
    if (!left || found?.boot !== left.boot || found.revision !== left.revision) return change();
    try {
      return await change();
    } finally {
      const now = await this.#trace(qube);
      if (now) this.#unused.set(qube, now);
      if (now?.revision) this.history.add({ type: 'unused', qube, revision: now.revision });
    }
  }

  #trace(qube: string): Promise<Trace | undefined> {
    return Promise.all([listRevisions(this.admin, qube, 'private'), bootOf(this.admin, qube)]).then(
      ([revisions, boot]) => ({ revision: revisions.at(-1), boot }),
      () => undefined,
    );
  }
}
