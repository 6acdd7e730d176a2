import { untilAborted } from '../../base/async/aborts.ts';
import { within } from '../../base/async/within.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import type { Call } from '../../engine/context/call.ts';
import type { Context } from '../../engine/context/context.ts';
import type { TargetEvent } from '../../engine/context/events.ts';
import { maskEvent } from '../../engine/context/mask-event.ts';
import { allInputsFiles } from '../../engine/inputs/read.ts';
import { Secrets } from '../../language/secrets/secrets.ts';
import { errorResult } from '../../minion/run-call.ts';
import type { JobResult } from '../../protocol/from-worker/session.ts';
import { renderPillar } from '../pillar/pillar.ts';
import { pillarRequestOf, showsPillar, usesPillar } from '../run/calls.ts';
import { DOM0, type Phase, type TargetOutcome } from '../run/events.ts';
import { timeoutOf } from '../run/run-settings.ts';
import type { Run } from '../run/run.ts';
import { Progress } from './progress.ts';
import { judge, type Verdict } from './verdict.ts';

export const MAX_REASON_LENGTH = 300;

/** All that is told of one target passes through its record, which masks its secrets and gives its verdict. */
export class TargetRecord {
  readonly secrets: Secrets;
  readonly #progress = new Progress();
  readonly #phaseMs: Partial<Record<Phase, number>> = {};
  #phase: { readonly name: Phase; readonly since: number } | undefined;
  #pillar: Promise<PyDict> | undefined;
  #logFile: string | undefined;
  #ended = false;

  constructor(
    readonly target: string,
    readonly call: Call,
    private readonly run: Pick<Run, 'options' | 'emit'>,
  ) {
    this.secrets = new Secrets(run.options.settings);
    this.secrets.learnArguments(call.args, call.keywords);
  }

  readonly emit = (unmasked: TargetEvent): void => {
    if (this.#ended) return;
    const event = maskEvent(unmasked, this.secrets.mask);
    if (event.type === 'planned') this.phase('applying');
    this.#progress.hear(event);
    this.run.emit({ ...event, target: this.target });
  };

  /** Whether it has come as far as running states. */
  get hasBegun(): boolean {
    return this.#progress.planned !== undefined;
  }

  phase(phase: Phase, detail?: string): void {
    this.endPhase();
    this.#phase = { name: phase, since: performance.now() };
    this.run.emit({ target: this.target, type: 'phase', phase, detail });
  }

  /** Tells that the qube's turn has come, and for what. */
  called(): void {
    const { target, call } = this;
    const shown = (value: Value): string => str(this.secrets.maskValue(value));
    const keywords = [...call.keywords].map(([key, value]) => `${str(key)}=${shown(value)}`);
    const command = [call.fn, ...call.args.map(shown), ...keywords].join(' ');
    this.#logFile = this.run.options.site.path(`/var/log/qubes/mgmt-${target}.log`);
    this.run.emit({ target, type: 'called', command, logFile: this.#logFile });
  }

  /** The target's pillar, rendered once. A qube's has the time limit, whether a plan or its job asks for it. */
  pillar(dom0: Context): Promise<PyDict> {
    return (this.#pillar ??= this.target === DOM0 ? this.renderPillar(dom0) : this.renderInTime(dom0));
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

  hasSucceeded(result: JobResult): boolean {
    return judge(this.call, result, this.#progress.planned).verdict === 'ok';
  }

  /** `faults` are those of cleaning up. They fail a target whose call succeeded. `preface` begins the reason. */
  finish(result: JobResult, faults: readonly string[] = [], preface?: string): TargetOutcome {
    // A reason is made from parts of comments, in which a secret could no longer be found.
    const masked = { ...result, value: this.secrets.maskValue(result.value) };
    const verdict = judge(this.call, masked, this.#progress.planned, faults);
    const notes = [...(result.notes ?? []), ...faults.filter((fault) => fault !== verdict.reason)];
    const reason = preface ? `${preface}: ${verdict.reason}` : verdict.reason;
    return this.end({ ...verdict, reason }, result.value, notes, showsPillar(this.call) && result.error === undefined);
  }

  private async renderInTime(dom0: Context): Promise<PyDict> {
    const [seconds, expiry] = [timeoutOf(this.run.options.settings), new AbortController()];
    const rendering = this.renderPillar({ ...dom0, stop: AbortSignal.any([dom0.stop, expiry.signal]) });
    const ended = untilAborted(rendering, this.run.options.kill);
    if (await within(seconds, ended)) return ended;
    expiry.abort();
    throw new QctlError(`its pillar did not render within ${seconds} s`);
  }

  /** What pillar files say while they render is held back until their secrets are known. */
  private async renderPillar(dom0: Context): Promise<PyDict> {
    const held: TargetEvent[] = [];
    const request = {
      ...pillarRequestOf(this.call, dom0.settings),
      qube: this.target === DOM0 ? undefined : this.target,
    };
    // Any formula may be included, so the whole tree is searched. Only a ping has nothing to give away.
    const inputs = usesPillar(this.call) ? (await allInputsFiles(dom0)).flatMap((file) => file.inputs) : [];
    this.secrets.learnInputs(inputs, request.override ?? new PyDict());
    try {
      const context: Context = { ...dom0, secrets: this.secrets, emit: (event) => void held.push(event) };
      return await renderPillar(context, request, request.qube !== undefined);
    } finally {
      held.forEach(this.emit);
    }
  }

  private endPhase(): void {
    if (!this.#phase) return;
    const { name, since } = this.#phase;
    this.#phaseMs[name] = (this.#phaseMs[name] ?? 0) + performance.now() - since;
  }

  private end(verdict: Verdict, value: Value, notes: readonly string[], reveal = false): TargetOutcome {
    this.endPhase();
    this.#ended = true;
    const { mask } = this.secrets;
    const maskedValue = this.secrets.maskValue(value);
    const outcome: TargetOutcome = {
      ...verdict,
      target: this.target,
      reason: verdict.reason && mask(verdict.reason).slice(0, MAX_REASON_LENGTH),
      value: reveal ? value : maskedValue,
      notes: notes.map(mask),
      logFile: this.#logFile,
      phaseMs: this.#phaseMs,
    };
    this.run.emit({ target: this.target, type: 'done', outcome, maskedValue, secrets: this.secrets });
    return outcome;
  }
}
