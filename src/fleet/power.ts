import type { Site } from '../config/site.ts';
import { QctlError } from '../diagnostics/diagnostic.ts';
import { within } from '../host/within.ts';
import { isQubesdError, QubesdError, type AdminClient } from '../qubesd/client.ts';
import { findQube, listQubes } from '../qubesd/qubes.ts';
import type { Inventory } from './inventory.ts';
import { persistently, START_SETTLE_SECONDS } from './persist.ts';
import { bootOf, StartedQubes } from './started-qubes.ts';

export const NO_MEMORY = 'QubesMemoryError';
const IN_USE = ['QubesVMInUseError', 'QubesVMError'];

/** `what` names the qube in the message. The error keeps its kind, so that a lack of memory can be waited out. */
export async function startQube(admin: AdminClient, name: string, what: string): Promise<void> {
  try {
    await admin.call('admin.vm.Start', name);
  } catch (error) {
    if (!(error instanceof QubesdError)) throw error;
    const cause = error.kind === NO_MEMORY ? `too little memory: ${error.message}` : error.message;
    throw new QubesdError(error.kind, `${what} did not start: ${cause}`, error.hint);
  }
}

/** Shuts a qube down and waits until its volumes are saved. One that does not obey is killed, which is an error. */
async function halt(admin: AdminClient, name: string): Promise<void> {
  try {
    await persistently(() => admin.call('admin.vm.Shutdown', name, 'wait'));
  } catch (error) {
    if (isQubesdError(error, 'QubesVMNotStartedError', 'QubesVMNotFoundError')) return;
    if (!isQubesdError(error, 'QubesVMShutdownTimeoutError', 'QubesVMNotRunningError')) throw error;
    await persistently(() => admin.call('admin.vm.Kill', name)).catch((failure: unknown) => {
      if (!isQubesdError(failure, 'QubesVMNotStartedError', 'QubesVMNotFoundError')) throw failure;
    });
    throw new QctlError('it would not shut down, and was killed');
  }
}

/** Starts qubes, and puts them back as the inventory found them. */
export class Power {
  /** The starts that this run has asked for. */
  readonly #starts = new Map<string, Promise<unknown>>();
  /** Each qube that has been dispatched, with its netvms. */
  readonly #netvms = new Map<string, readonly string[]>();
  readonly #admin: AdminClient;
  readonly #started: StartedQubes;

  constructor(
    site: Site,
    private readonly inventory: Inventory,
  ) {
    this.#started = new StartedQubes(site);
    this.#admin = inventory.admin;
  }

  /** True for a qube that will be halted by the end of the run. */
  willHalt(name: string): boolean {
    return this.#starts.has(name) || this.inventory.qubes.get(name)?.state === 'Halted';
  }

  /** Resolves to false if the qube was running already before this run. */
  async start(name: string, signal: AbortSignal): Promise<boolean> {
    const state = (await findQube(this.#admin, name))?.state;
    if (state === undefined) throw new QctlError('it no longer exists');
    if (state === 'Paused') throw new QctlError('it is paused', { hint: `Run 'qvm-unpause ${name}' first.` });
    if (!['Halted', 'Running', 'Transient'].includes(state)) throw new QctlError(`it is ${state.toLowerCase()}`);
    const netvms = await this.inventory.chain(name, 'netvm');
    this.#netvms.set(name, netvms);
    if (state === 'Running') return this.willHalt(name);
    const woken = state === 'Halted' ? [...netvms.filter((netvm) => this.willHalt(netvm)).reverse(), name] : [];
    for (const qube of woken) await this.#started.note(qube);
    signal.throwIfAborted();
    const start = startQube(this.#admin, name, 'it');
    if (state === 'Halted') this.#starts.set(name, start);
    await start;
    for (const qube of woken) await this.#started.note(qube, await bootOf(this.#admin, qube).catch(() => ''));
    return true;
  }

  /** Whatever runs from here on is meant to. */
  close(): Promise<void> {
    return this.#started.close();
  }

  /** After a qube's job. A netvm may be serving other qubes' jobs, and waits for `netvmsToHalt`. */
  async restore(name: string): Promise<void> {
    if (!this.#netvms.has(name) || !this.willHalt(name)) return;
    await within(START_SETTLE_SECONDS, this.#starts.get(name) ?? Promise.resolve());
    const { providesNetwork, isDisposableTemplate } = await this.inventory.links(name);
    if (!providesNetwork) await halt(this.#admin, name);
    else if (isDisposableTemplate) await this.haltNetvm(name);
  }

  /** The netvms that run only because of this run, each before the one that it is a client of. */
  async netvmsToHalt(): Promise<string[]> {
    const { inventory } = this;
    const dispatched = [...this.#netvms.keys()];
    if (dispatched.length === 0) return [];
    const used = new Set([...this.#netvms].flat(2));
    // A template starts its updates proxy by calling it, and only qrexec's policy knows which qube that is.
    const anyMayBeProxy = dispatched.some((name) => inventory.qubes.get(name)?.klass === 'TemplateVM');
    const depths = new Map<string, number>();
    for (const { name, state } of await listQubes(this.#admin)) {
      if (state === 'Halted' || !this.willHalt(name) || !(anyMayBeProxy || used.has(name))) continue;
      if ((await inventory.links(name)).providesNetwork)
        depths.set(name, (await inventory.chain(name, 'netvm')).length);
    }
    return [...depths.keys()].sort((a, b) => depths.get(b)! - depths.get(a)!);
  }

  /** False if a qube that has started meanwhile needs it. */
  async haltNetvm(name: string): Promise<boolean> {
    try {
      await halt(this.#admin, name);
      return true;
    } catch (error) {
      if (isQubesdError(error, ...IN_USE)) return false;
      throw error;
    }
  }
}
