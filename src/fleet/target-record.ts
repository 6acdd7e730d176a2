import type { Call } from '../context/call.ts';
import type { Context } from '../context/context.ts';
import type { RunEvent } from '../context/events.ts';
import { now } from '../host/clock.ts';
import { allInputsFiles } from '../inputs/read.ts';
import { errorResult } from '../minion/run-call.ts';
import { renderPillar } from '../pillar/pillar.ts';
import { PyDict } from '../render/python/dict.ts';
import type { Value } from '../render/python/value.ts';
import { mapText } from '../transport/map-text.ts';
import type { JobResult } from '../transport/session.ts';
import { pillarRequestOf, showsPillar, usesPillar } from './calls.ts';
import { maskEvent } from './mask-event.ts';
import { Progress } from './progress.ts';
import type { QubeLog } from './qube-log.ts';
import { DOM0, type Phase, type RunOptions, type TargetOutcome } from './run.ts';
import { Secrets } from './secrets.ts';
import { judge, type Verdict } from './verdict.ts';

export const MAX_REASON_LENGTH = 300;

/** All that is told of one target passes through its record, which masks its secrets and gives its verdict. */
export class TargetRecord {
  readonly secrets: Secrets;
  log: QubeLog | undefined;
  readonly #progress = new Progress();
  readonly #phaseMs: Partial<Record<Phase, number>> = {};
  #phase: { readonly name: Phase; readonly since: number } | undefined;
  #pillar: Promise<PyDict> | undefined;
  #hasPillar = false;
  #ended = false;

  constructor(
    readonly target: string,
    readonly call: Call,
    private readonly options: RunOptions,
  ) {
    this.secrets = new Secrets(options.settings);
    this.secrets.learn([...call.args, call.keywords]);
  }

  readonly emit = (unmasked: RunEvent): void => {
    if (this.#ended) return;
    const event = maskEvent(unmasked, this.secrets.mask);
    if (event.type === 'planned') this.phase('applying');
    this.#progress.hear(event);
    this.log?.event(event);
    this.options.onEvent({ ...event, target: this.target });
  };

  phase(phase: Phase, detail?: string): void {
    this.endPhase();
    this.#phase = { name: phase, since: now() };
    this.options.onEvent({ target: this.target, type: 'phase', phase, detail });
  }

  /** The target's pillar, rendered once. */
  pillar(dom0: Context): Promise<PyDict> {
    return (this.#pillar ??= this.renderPillar(dom0));
  }

  /** Adds to the messages of an error what had been applied by then. */
  withAccount(result: JobResult): JobResult {
    return Array.isArray(result.value) ? { ...result, value: [...result.value, ...this.#progress.account()] } : result;
  }

  brokenOff(thrown: unknown): JobResult {
    return this.withAccount(errorResult(thrown));
  }

  skip(reason: string): TargetOutcome {
    return this.end({ verdict: 'skip', reason, exitCode: 0 }, new PyDict(), []);
  }

  /** `faults` are those of cleaning up. They fail a target whose call succeeded. */
  finish(result: JobResult, faults: readonly string[] = []): TargetOutcome {
    const verdict = judge(this.call, result, this.#progress.planned);
    const notes = result.notes ?? [];
    const value = this.#hasPillar ? result.value : mapText(result.value, (text) => this.secrets.maskExcerpts(text));
    const reveal = showsPillar(this.call) && result.error === undefined;
    if (verdict.verdict === 'error' || faults.length === 0)
      return this.end(verdict, value, [...notes, ...faults], reveal);
    return this.end(
      { verdict: 'error', reason: faults[0], exitCode: 1 },
      value,
      [...notes, ...faults.slice(1)],
      reveal,
    );
  }

  /** What pillar files say while they render is held back until their secrets are known. */
  private async renderPillar(dom0: Context): Promise<PyDict> {
    const held: RunEvent[] = [];
    const request = {
      ...pillarRequestOf(this.call, dom0.settings),
      qube: this.target === DOM0 ? undefined : this.target,
    };
    // Any formula may be included, so the whole tree is searched. Only a ping has nothing to give away.
    const inputs = usesPillar(this.call) ? (await allInputsFiles(dom0)).flatMap((file) => file.inputs) : [];
    this.secrets.learnInputs(inputs, request.override ?? new PyDict());
    try {
      const pillar = await renderPillar({ ...dom0, emit: (event) => void held.push(event) }, request);
      this.secrets.learn(pillar);
      this.secrets.learnInputs(inputs, pillar);
      this.#hasPillar = true;
      return pillar;
    } finally {
      held.forEach(this.emit);
    }
  }

  private endPhase(): void {
    if (!this.#phase) return;
    const { name, since } = this.#phase;
    this.#phaseMs[name] = (this.#phaseMs[name] ?? 0) + now() - since;
  }

  private end(verdict: Verdict, value: Value, notes: readonly string[], reveal = false): TargetOutcome {
    this.endPhase();
    this.#ended = true;
    const { mask } = this.secrets;
    const outcome: TargetOutcome = {
      ...verdict,
      target: this.target,
      reason: verdict.reason && mask(verdict.reason).slice(0, MAX_REASON_LENGTH),
      value: reveal ? value : this.secrets.maskValue(value),
      notes: notes.map(mask),
      logFile: this.log?.file,
      phaseMs: this.#phaseMs,
    };
    this.log?.close(reveal ? { ...outcome, value: this.secrets.maskValue(value) } : outcome);
    this.options.onEvent({ target: this.target, type: 'done', outcome });
    return outcome;
  }
}
