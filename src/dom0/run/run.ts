import { existsSync } from 'node:fs';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { describeError } from '../../base/diagnostics/format.ts';
import { printableLine } from '../../base/diagnostics/printable.ts';
import type { Call } from '../../engine/context/call.ts';
import type { Emit } from '../../engine/context/events.ts';
import type { Site } from '../../engine/context/site.ts';
import { AdminClient } from '../../qubesd/client.ts';
import { Recorder } from '../history/recorder.ts';
import { openDom0, rereadTrees, type Dom0 } from '../open.ts';
import type { Forecast } from '../plan/forecast.ts';
import type { Power } from '../power/power.ts';
import { withPythonGrains } from '../python-grains.ts';
import { afterDom0Failed, resultOf, type Tally } from '../report/result.ts';
import { UNCHANGED } from '../report/verdict.ts';
import { effectOf } from './calls.ts';
import { runInDom0 } from './dom0-pass.ts';
import { DOM0, FAILED, type RunEvent, type RunResult, type RunOptions, type Selection } from './events.ts';
import type { Passes, QubesPass } from './passes.ts';

export function requireQubesd({ qubesdSocket }: Site): void {
  if (existsSync(qubesdSocket)) return;
  throw new QctlError(`this is not a Qubes dom0: there is no qubesd at ${qubesdSocket}`, {
    hint: 'Add --sandbox DIR to run in a sandbox, or --dom0-only to apply states to this machine itself.',
  });
}

/** What one command does to the machine. It opens dom0 once, owns the power of the qubes, and tells all as events. */
export class Run {
  readonly admin: AdminClient;
  readonly listeners = new Set<(event: RunEvent) => void>();
  /** Gets what dom0's file server and a tree's modules say. During dom0's own pass that is dom0's record. */
  dom0Emit: Emit = (event) => this.emit({ ...event, target: DOM0 });
  readonly history: Recorder;
  /** Set once dom0 has had a dry run. */
  forecast: Forecast | undefined;
  #dom0: Promise<Dom0> | undefined;
  #treesAreStale = false;
  #power: Promise<Power> | undefined;
  #tidied: Promise<void> | undefined;

  constructor(readonly options: RunOptions) {
    if (!options.dom0Only) requireQubesd(options.site);
    this.admin = new AdminClient(options.site.qubesdSocket);
    this.listeners.add(options.onEvent);
    this.history = new Recorder(this);
  }

  /** The run is closed however `use` ends. */
  static async with<T>(options: RunOptions, use: (run: Run) => Promise<T>): Promise<T> {
    const run = new Run(options);
    return use(run).finally(() => run.close());
  }

  readonly emit = (event: RunEvent): void => this.listeners.forEach((listener) => listener(event));

  warn(message: string, hint?: string): void {
    this.emit({ target: DOM0, type: 'warning', diagnostic: { message, hint } });
  }

  dom0(): Promise<Dom0> {
    const { site, settings, stop } = this.options;
    if (this.#treesAreStale) this.#dom0 = this.#dom0?.then(rereadTrees).then(withPythonGrains);
    this.#treesAreStale = false;
    return (this.#dom0 ??= openDom0(site, settings, (event) => this.dom0Emit(event), stop).then(withPythonGrains));
  }

  /** qubesd with the forecast laid over it, to read from. */
  async foreseenAdmin(): Promise<AdminClient> {
    if (!this.forecast?.qubes.size) return this.admin;
    return new (await import('../plan/foreseen-admin.ts')).ForeseenAdmin(this.admin, this.forecast.qubes);
  }

  /** dom0 for the qubes' tops and pillars, which in a dry run see the tags and properties that dom0's part would set. */
  async foreseenDom0(): Promise<Dom0> {
    const [dom0, qubes] = [await this.dom0(), await this.foreseenAdmin()];
    if (qubes === this.admin) return dom0;
    return { ...dom0, context: { ...dom0.context, dom0: { ...dom0.context.dom0!, qubes } } };
  }

  power(): Promise<Power> {
    return (this.#power ??= import('../power/power.ts').then(
      ({ Power }) => new Power(this.options.site, this.admin, this.history),
    ));
  }

  /** Cleans up after killed runs. A qube that they left running may be one that this run is to start. */
  tidy(): Promise<void> {
    return (this.#tidied ??= import('../power/leftovers.ts').then(({ cleanUpLeftovers }) => cleanUpLeftovers(this)));
  }

  /** `@failed` is read once, before this run becomes the last. */
  async withFailedNamed(selection: Selection): Promise<Selection> {
    if (![selection.targets, selection.exclude].flat().includes(FAILED)) return selection;
    return (await import('../history/failed.ts')).withFailedNamed(this, selection);
  }

  /** Runs the passes in their order. It throws only where nothing has been changed yet. */
  async perform(passes: Passes): Promise<RunResult> {
    if (!this.options.dom0Only) await this.tidy();
    const qubes = passes.qubes && { ...passes.qubes, selection: await this.withFailedNamed(passes.qubes.selection) };
    return this.history.record({ ...passes, qubes }, async (asked) => {
      const refused = asked.qubes && (await (await import('../plan/check-inputs.ts')).refuseBadInputs(this, asked));
      return refused ?? this.#runPasses(asked);
    });
  }

  async close(): Promise<void> {
    await (await this.#power)?.close();
    await (await this.#dom0?.catch(() => undefined))?.context.host.close();
  }

  async #runPasses({ first, qubes, last, afterFirst, ifNothingMatches }: Passes): Promise<RunResult> {
    const { options } = this;
    const tally: Tally = { outcomes: [], errors: [] };
    if (first) await this.#inDom0(first, tally, ifNothingMatches !== undefined);
    if (!qubes) return resultOf(tally, options);
    if (tally.outcomes[0]?.verdict === 'error') {
      tally.outcomes.push(...(await (await import('./qubes-pass.ts')).skipQubes(this, qubes)));
      return afterDom0Failed(tally, options);
    }
    await afterFirst?.();
    await this.#inQubes(qubes, tally);
    const isIdle =
      tally.errors.length === 0 &&
      tally.outcomes.every(({ verdict, reason }) => verdict === 'skip' && reason !== UNCHANGED);
    if (isIdle && ifNothingMatches && !options.stop.aborted) tally.errors.push(ifNothingMatches);
    if (!last) return resultOf(tally, options);
    const goesOn = resultOf(tally, options).exitCode === 0 || (options.keepGoing && !options.stop.aborted);
    if (goesOn) await this.#inDom0(last.call, tally);
    else tally.errors.push(`${last.title} was not applied in dom0, as the passes before it did not succeed`);
    return resultOf(tally, options);
  }

  async #inDom0(call: Call, tally: Tally, mayMatchNoTop = false): Promise<void> {
    const pass = async (): Promise<void> => void tally.outcomes.push(await runInDom0(this, call, mayMatchNoTop));
    if (effectOf(call) === 'reads') return pass();
    await (this.options.dom0Only ? pass() : this.#keepingDisposables(tally, pass));
    this.#treesAreStale = true;
  }

  async #inQubes(pass: QubesPass, tally: Tally): Promise<void> {
    const { runInQubes } = await import('./qubes-pass.ts');
    await runInQubes(this, pass, tally, (work) => this.#keepingDisposables(tally, work));
  }

  /** A state may start a qube by ways that qctl does not see, such as a command or a template's updates proxy. */
  async #keepingDisposables(tally: Tally, work: () => Promise<void>): Promise<void> {
    const { watchDisposables } = await import('../../qubesd/watch-disposables.ts');
    const fail = (error: unknown): void => void tally.errors.push(`qctl: ${describeError(error)}`);
    const restore = await watchDisposables(this.admin, (name, reason) =>
      this.warn(`made ${name} again, which qubesd deleted when it did not start: ${printableLine(reason)}`),
    ).catch(fail);
    if (restore) await work().finally(() => restore().catch(fail));
  }
}
