import { QctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { describeError, formatDiagnostic } from '../../base/diagnostics/format.ts';
import { truthy } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import type { Chunk } from '../compile/compile.ts';
import type { Context } from '../context/context.ts';
import { NOT_RUN } from '../context/state-report.ts';
import { HostLostError } from '../host/host.ts';
import { functionOf, tagOf } from './chunk-index.ts';
import { awakenedListeners, deafListeners, ignoredListens, reactionOf } from './listeners.ts';
import { contained, perform, type Turn } from './perform.ts';
import { endedStates, placeOf } from './place.ts';
import { asksForReload, reloaded } from './reload.ts';
import { changedWatches, heldBack, type ResultsSoFar } from './requisite-results.ts';
import { resolveRequisites, type StateNode } from './requisites.ts';
import { failure, hasChanges, saltReturn, type ChunkResult } from './result.ts';
import { cyclesIn, schedule, type ScheduledState } from './schedule.ts';

/** A state that never waits gives signals and frames no chance to be heard, so the run makes room this often. */
const BREATHE_EVERY_MS = 20;

export interface RunReport {
  /** Salt's return: one entry for each state, in the order of the run. */
  readonly results: PyDict;
  readonly failed: boolean;
}

class StateRunner implements RunReport {
  readonly results = new PyDict();
  failed = false;

  readonly #progress: ResultsSoFar = { real: new Map(), trial: new Map() };
  readonly #warned = new Set<string>();
  readonly #lowstate: readonly PyDict[];
  #lost: HostLostError | undefined;
  #breathedAt = performance.now();

  constructor(
    private context: Context,
    chunks: readonly Chunk[],
  ) {
    this.#lowstate = chunks.map((chunk) => chunk.low);
  }

  async all(steps: readonly ScheduledState[]): Promise<void> {
    const nodes = steps.filter((step) => !step.trial).map((step) => step.node);
    this.context.emit({ type: 'planned', total: nodes.length });
    for (const step of steps) {
      const { node, trial } = step;
      if (trial) {
        this.#progress.trial.set(node, await this.#unlessOver(() => this.#take(step)));
        continue;
      }
      const ended = await this.#report(node.chunk, () => this.#take(step));
      this.#progress.real.set(node, ended);
      if (this.#failsHard(node.chunk, ended)) return;
    }
    await this.#listen(nodes);
  }

  async #listen(nodes: readonly StateNode[]): Promise<void> {
    const [listeners, deaf] = [awakenedListeners(nodes, this.#progress.real), deafListeners(nodes)];
    for (const { message, location, hint } of ignoredListens(nodes)) this.#warnOnce({ message, location, hint });
    const more = listeners.length + deaf.length;
    if (more > 0) this.context.emit({ type: 'planned', total: nodes.length + more });
    for (const chunk of listeners) {
      const react = (): Promise<ChunkResult> =>
        this.#perform(this.context, { chunk, changedWatches: [], listening: true });
      if (this.#failsHard(chunk, await this.#report(reactionOf(chunk), react))) return;
    }
    for (const [chunk, ended] of deaf) await this.#report(chunk, () => Promise.resolve(ended));
  }

  async #take(step: ScheduledState): Promise<ChunkResult> {
    const context = step.trial ? { ...this.context, test: true } : this.context;
    const turn = { chunk: step.node.chunk, changedWatches: changedWatches(step.node, this.#progress) };
    const ended = heldBack(step, this.#progress) ?? (await this.#perform(context, turn));
    if (context.test || !hasChanges(ended) || !asksForReload(turn.chunk)) return ended;
    const reload = await contained(turn.chunk, async () => {
      this.context = await reloaded(context, turn.chunk);
      return ended;
    });
    return { ...reload, changes: ended.changes };
  }

  #perform(context: Context, turn: Omit<Turn, 'lowstate'>): Promise<ChunkResult> {
    return perform(context, { lowstate: this.#lowstate, ...turn }, (warning) => this.#warnOnce(warning));
  }

  /** One line of a template may make many states. */
  #warnOnce(diagnostic: Diagnostic): void {
    const text = formatDiagnostic(diagnostic);
    if (!this.#warned.has(text)) this.context.emit({ type: 'warning', diagnostic });
    this.#warned.add(text);
  }

  get #over(): boolean {
    return this.#lost !== undefined || this.context.stop.aborted;
  }

  async #unlessOver(work: () => Promise<ChunkResult>): Promise<ChunkResult> {
    if (this.#over) return failure(`${NOT_RUN}${this.#lost?.message ?? 'interrupted'}`);
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof HostLostError)) throw error;
      this.#lost = error;
      return failure(describeError(error));
    }
  }

  async #report(chunk: Chunk, work: () => Promise<ChunkResult>): Promise<ChunkResult> {
    if (performance.now() - this.#breathedAt > BREATHE_EVERY_MS) {
      await new Promise(setImmediate);
      this.#breathedAt = performance.now();
    }
    const { id } = chunk;
    const fn = functionOf(chunk);
    const started = new Date();
    const clock = performance.now();
    if (!this.#over) this.context.emit({ type: 'state-started', id, fn });
    const ended = await this.#unlessOver(work);
    const durationMs = Math.round((performance.now() - clock) * 1000) / 1000;
    const { result, comment } = ended;
    this.results.set(tagOf(chunk), saltReturn(chunk, ended, this.results.size, { started, durationMs }));
    this.failed ||= result === false;
    const place = placeOf(ended.place, chunk.low);
    const state = { id, fn, result, changed: hasChanges(ended), comment, durationMs, place };
    this.context.memo.of(endedStates).push(state);
    this.context.emit({ type: 'state-ended', state });
    return ended;
  }

  #failsHard({ low }: Chunk, { result }: ChunkResult): boolean {
    const { test, settings } = this.context;
    return result === false && !test && !this.#over && truthy(low.get('failhard') ?? settings.get('failhard'));
  }
}

/** Runs the states, or only the wanted ones with all that they require. */
export async function applyChunks(
  context: Context,
  chunks: readonly Chunk[],
  wanted: (chunk: Chunk) => boolean = () => true,
): Promise<RunReport> {
  const nodes = resolveRequisites(chunks, context.settings.strings('disabled_requisites'));
  const steps = schedule(nodes.filter((node) => wanted(node.chunk)));
  // As in Salt, two states that need each other stop the run, while a longer cycle fails only its own states.
  const pair = cyclesIn(steps).find((cycle) => cycle.length === 2);
  if (pair) throw new QctlError(pair.message, pair);
  const run = new StateRunner(context, chunks);
  await run.all(steps);
  return run;
}
