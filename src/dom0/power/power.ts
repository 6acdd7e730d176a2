import { within } from '../../base/async/within.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { Site } from '../../engine/context/site.ts';
import { EMPTY_REPLY, isQubesdError, UNREACHABLE, type AdminClient } from '../../qubesd/client.ts';
import { followEvents, type QubesEvent } from '../../qubesd/events.ts';
import { persistently, START_SETTLE_SECONDS } from '../../qubesd/persist.ts';
import { findQube } from '../../qubesd/qubes.ts';
import { startQube } from '../../qubesd/start.ts';
import type { Recorder } from '../history/recorder.ts';
import type { Inventory } from '../plan/inventory.ts';
import { bootOf, StartedQubes } from './started-qubes.ts';

const GONE = ['QubesVMNotStartedError', 'QubesVMNotFoundError'];

/** Shuts a qube down and waits until its volumes are saved. One that does not obey is killed, which is an error. */
async function shutDown(admin: AdminClient, name: string): Promise<void> {
  try {
    await persistently(() => admin.call('admin.vm.Shutdown', name, 'wait'));
  } catch (error) {
    if (isQubesdError(error, ...GONE)) return;
    if (!isQubesdError(error, 'QubesVMShutdownTimeoutError', 'QubesVMNotRunningError')) throw error;
    await persistently(() => admin.call('admin.vm.Kill', name)).catch((failure: unknown) => {
      if (!isQubesdError(failure, ...GONE)) throw failure;
    });
    throw new QctlError('it would not shut down, and was killed');
  }
}

/** A qube that is kept running for some work, with its netvms. */
export interface Lease {
  /** Resolves to whether the qube was still to boot. */
  readonly started: Promise<boolean>;
  /** Halts the qube if it is this run's to halt. A netvm may serve other work, and waits for `haltNetvm`. */
  end(): Promise<void>;
}

/** Starts qubes, and halts the boots that it began and no others. */
export class Power {
  readonly listeners = new Set<(event: QubesEvent) => void>();
  readonly #own: StartedQubes;
  /** The qubes that each lease needs: its own, and the netvms. */
  readonly #needed = new Set<string[]>();
  /** The starts and halts that are under way. */
  readonly #changes = new Map<string, Promise<unknown>>();
  /** A qube still shows as halted while its start waits for netvms and memory. */
  readonly #starting = new Set<string>();
  readonly #following: Promise<() => void>;

  constructor(
    site: Site,
    private readonly admin: AdminClient,
    private readonly history: Pick<Recorder, 'asOwn'>,
  ) {
    this.#own = new StartedQubes(site);
    this.#following = followEvents(admin, (event) => {
      if (event.name === 'domain-pre-start') this.#starting.add(event.subject);
      if (event.name === 'domain-start' || event.name === 'domain-start-failed') this.#starting.delete(event.subject);
      for (const listener of this.listeners) listener(event);
    });
  }

  /** True for a qube that will be halted by the end of the run. */
  willHalt(name: string): boolean {
    return this.#own.names.includes(name);
  }

  /** The qubes that still run only because of this run, and that no lease needs. Clients come before their netvms. */
  idleNetvms(): string[] {
    return this.#own.names.filter((name) => !this.#isNeeded(name));
  }

  lease(inventory: Inventory, name: string, signal: AbortSignal): Lease {
    const needed = [name];
    this.#needed.add(needed);
    const started = this.#start(inventory, needed, signal);
    const end = async (): Promise<void> => {
      await within(START_SETTLE_SECONDS, started);
      this.#needed.delete(needed);
      if (!this.willHalt(name)) return;
      const { providesNetwork, isDisposableTemplate } = await inventory.links(name);
      if (!providesNetwork) await this.#halt(name);
      else if (isDisposableTemplate) await this.haltNetvm(name);
    };
    return { started, end };
  }

  /** False if a qube that is neither this run's nor another run's needs it, so that it is left running for good. */
  async haltNetvm(name: string): Promise<boolean> {
    try {
      await this.#halt(name);
      return true;
    } catch (error) {
      if (!isQubesdError(error, 'QubesVMInUseError')) throw error;
      const boot = await bootOf(this.admin, name);
      return boot === '' || this.#own.othersHave(name, boot);
    }
  }

  /** Whatever runs from here on is meant to. */
  async close(): Promise<void> {
    (await this.#following)();
    await this.#own.close();
  }

  #isNeeded(name: string): boolean {
    return [...this.#needed].some((names) => names.includes(name));
  }

  #inTurn<T>(name: string, change: () => Promise<T>): Promise<T> {
    const turn = (this.#changes.get(name) ?? Promise.resolve()).then(change, change);
    this.#changes.set(name, turn);
    return turn;
  }

  async #start(inventory: Inventory, needed: string[], signal: AbortSignal): Promise<boolean> {
    const name = needed[0]!;
    needed.push(...(await inventory.chain(name, 'netvm')));
    await this.#following;
    const state = (await findQube(this.admin, name))?.state;
    if (state === undefined) throw new QctlError('it no longer exists');
    if (state === 'Paused') throw new QctlError('it is paused', { hint: `Run 'qvm-unpause ${name}' first.` });
    if (!['Halted', 'Running', 'Transient'].includes(state)) throw new QctlError(`it is ${state.toLowerCase()}`);
    if (state === 'Running' && !(await inventory.links(name)).providesNetwork) return false;
    for (const qube of needed.toReversed()) {
      await this.#inTurn(qube, () => this.#wake(qube, qube === name ? 'it' : `its netvm ${qube}`, signal));
    }
    // Had another run halted a netvm just now, qubesd has started it again for this qube.
    for (const qube of needed.filter((each) => this.willHalt(each))) await this.#noteBoot(qube);
    return state !== 'Running' || this.willHalt(name);
  }

  /** A netvm that another run has started becomes this one's as well, and the last to need it halts it. */
  async #wake(name: string, what: string, signal: AbortSignal): Promise<void> {
    const isTaken = this.#starting.has(name);
    const boot = await bootOf(this.admin, name);
    signal.throwIfAborted();
    const isOwn =
      (boot === '' && !isTaken && !this.#starting.has(name)) ||
      this.#own.has(name, boot) ||
      (await this.#own.othersHave(name, boot));
    await (isOwn ? this.#own.note(name, boot) : this.#own.disown(name));
    try {
      if ((await findQube(this.admin, name))?.state !== 'Running')
        await this.history.asOwn(name, () => startQube(this.admin, name, what));
    } catch (error) {
      if (boot === '' && !isQubesdError(error, EMPTY_REPLY, UNREACHABLE)) await this.#own.disown(name);
      throw error;
    }
    if (isOwn) await this.#noteBoot(name);
  }

  async #noteBoot(name: string): Promise<void> {
    const boot = await bootOf(this.admin, name).catch(() => '');
    if (boot !== '') await this.#own.note(name, boot);
  }

  #halt(name: string): Promise<void> {
    return this.#inTurn(name, async () => {
      if (this.#isNeeded(name)) return;
      const boot = await persistently(() => bootOf(this.admin, name));
      try {
        if (this.#own.has(name, boot)) await this.history.asOwn(name, () => shutDown(this.admin, name));
      } catch (error) {
        if (!isQubesdError(error, 'QubesVMInUseError')) await this.#own.disown(name);
        throw error;
      }
      await this.#own.disown(name);
    });
  }
}
