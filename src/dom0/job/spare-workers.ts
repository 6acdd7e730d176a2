import { untilAborted } from '../../base/async/aborts.ts';
import { deferred } from '../../base/async/deferred.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Worker } from '../../protocol/from-worker/worker-process.ts';
import { Attempt } from './attempt.ts';
import type { Isolation } from './isolation.ts';

/** A spare that is taken is replaced while its target boots. The target asks first for qubesd's time and for memory. */
const HEAD_START_MS = 200;

interface SpareWorker {
  readonly attempt: Attempt;
  /**
   * Called at its target's turn. Nothing where it did not start, or has ended since: its target then starts another,
   * and hears of any error.
   */
  readonly worker: () => Promise<Worker | undefined>;
}

/** Starts the workers of the next targets while those wait for their turn. */
export class SpareWorkers {
  /** The targets that wait, each with its rank in the queue. */
  readonly #expected = new Map<string, number>();
  readonly #spares = new Map<string, SpareWorker>();
  readonly #discarded: Promise<string[]>[] = [];
  /** None starts before a job has asked for a worker, since a mistake in the tree must start no qube. */
  #isInUse = false;

  constructor(
    private readonly isolation: Isolation,
    private most: number,
  ) {}

  expect(target: string, rank: number): void {
    this.#expected.set(target, rank);
    this.#topUp();
  }

  /** For a target that has ended, and may never have asked for its worker. */
  forget(target: string): void {
    this.#expected.delete(target);
    this.#discard(target);
    this.#topUp();
  }

  /** A fresh worker for this target. It ends with the attempt. */
  async take(target: string, attempt: Attempt): Promise<Worker> {
    const spare = this.#spares.get(target);
    this.#expected.delete(target);
    this.#spares.delete(target);
    if (spare) {
      attempt.deferLast('its worker was not cleaned up', async () => {
        spare.attempt.callOff('its job has ended');
        const faults = await spare.attempt.cleanUp();
        if (faults.length > 0) throw new QctlError(faults.join('; '));
      });
      setTimeout(() => this.#topUp(), HEAD_START_MS).unref();
    }
    const ready = spare && (await untilAborted(spare.worker(), attempt.signal));
    const worker = ready ?? (await this.isolation.startWorker(target, attempt));
    this.#isInUse = true;
    this.#topUp();
    return worker;
  }

  /** Ends the spares, and starts no more. Resolves to whether there were any. */
  async giveUp(): Promise<boolean> {
    const targets = [...this.#spares.keys()];
    this.most = 0;
    for (const target of targets) this.#discard(target);
    await Promise.all(this.#discarded);
    return targets.length > 0;
  }

  /** Resolves to the faults of cleaning up. */
  async close(): Promise<string[]> {
    await this.giveUp();
    await this.isolation.close();
    return (await Promise.all(this.#discarded)).flat();
  }

  #discard(target: string): void {
    const attempt = this.#spares.get(target)?.attempt;
    this.#spares.delete(target);
    attempt?.callOff('it is not needed');
    if (attempt) this.#discarded.push(attempt.cleanUp());
  }

  #topUp(): void {
    if (!this.#isInUse) return;
    const waiting = [...this.#expected].filter(([target]) => !this.#spares.has(target)).sort(([, a], [, b]) => a - b);
    for (const [target] of waiting.slice(0, Math.max(0, this.most - this.#spares.size))) {
      const attempt = new Attempt();
      const turn = deferred<void>();
      const started = this.isolation.startWorker(target, attempt, turn.promise).catch(() => undefined);
      let hasEnded = false;
      void started.then((worker) => worker?.program.exited).then(() => (hasEnded = true));
      this.#spares.set(target, {
        attempt,
        worker: () => (turn.resolve(), hasEnded ? Promise.resolve(undefined) : started),
      });
    }
  }
}
