import { finished, type Readable } from 'node:stream';
import { timeLimit, within, type TimeLimit } from '../../base/async/within.ts';
import { check, parseUntrustedJson, UntrustedError, type Checked, type Schema } from '../../base/untrusted.ts';
import { cannot } from '../../engine/host/errors.ts';
import { HostLostError } from '../../engine/host/host.ts';
import { PIECE_BYTES } from '../../engine/host/limits.ts';
import type { CommandOutput } from '../../engine/host/output.ts';
import { encodeFrame, FrameReader, type WireFrame } from '../frames.ts';
import { AGENT_GREETING, GreetingSearch } from '../greeting.ts';
import { MAX_NOISE_BYTES } from '../limits.ts';
import { ANSWERS, MESSAGE, SLOW, type Operation } from './answers.ts';
import { explainEnding } from './ending.ts';
import { HEADER_LIMITS, HEARTBEAT_SECONDS, MAX_HEADER_BYTES, type AgentTimeouts } from './limits.ts';

const STDERR_KEPT = 2048;
const SPARE_HEARTBEATS = 100;

/** The streams of a `qubes.VMShell` call to the target. Everything that comes back is hostile until checked. */
export interface AgentChannel {
  /** A write that fails is not reported: the call has ended then, and its ending says more of why. */
  write(bytes: Buffer): void;
  end(): void;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** qrexec-client's exit status. */
  readonly exited: Promise<number>;
  /** False while whoever relays the streams is stopped, which is no silence of the qube's. */
  readonly isRelayed?: () => boolean;
}

export interface CallOptions {
  readonly body?: Uint8Array;
  readonly output?: CommandOutput;
  /** How long a slow call may rightly take, where that is known. */
  readonly seconds?: number;
}

export interface Answer<Op extends Operation> {
  readonly value: Checked<(typeof ANSWERS)[Op]>;
  readonly body: Buffer;
}

interface Pending {
  readonly op: Operation;
  readonly action: string;
  readonly output: CommandOutput | undefined;
  /** Until this time, a sign of life is as good as an answer. */
  readonly slowUntil: number;
  readonly resolve: (answer: { value: never; body: Buffer }) => void;
  readonly reject: (error: Error) => void;
}

/** Matches an agent's answers to the calls that wait for them. The first thing amiss ends it for good. */
export class AgentConnection {
  readonly #pending = new Map<number, Pending>();
  readonly #greeting = new GreetingSearch(AGENT_GREETING);
  readonly #reader = new FrameReader({ header: MAX_HEADER_BYTES, body: PIECE_BYTES });
  readonly #openedAt = performance.now();
  readonly #over: Promise<void>;
  #silence: TimeLimit | undefined;
  #lost: HostLostError | undefined;
  #untrustedStderr = '';
  #lastId = 0;
  #heartbeats = 0;

  constructor(
    private readonly channel: AgentChannel,
    private readonly timeouts: AgentTimeouts,
  ) {
    this.#over = this.#follow();
  }

  /** `action` is such as "read /etc/hosts", for the message of a failure. */
  call<Op extends Operation>(
    op: Op,
    action: string,
    args: object,
    { body, output, seconds = Infinity }: CallOptions = {},
  ): Promise<Answer<Op>> {
    if (this.#lost) return Promise.reject(this.#lost);
    const id = ++this.#lastId;
    const slow = SLOW.includes(op);
    return new Promise((resolve, reject) => {
      const slowUntil = slow ? performance.now() + seconds * 1000 : 0;
      this.#pending.set(id, { op, action, output, slowUntil, resolve, reject });
      if (this.#pending.size === 1) this.#waitAnew();
      this.channel.write(encodeFrame({ id, op, slow, args }, body));
    });
  }

  /** The agent takes the end of its input as the sign to clean up. */
  async close(): Promise<void> {
    const wasWell = !this.#lost;
    this.#lose(new HostLostError('the connection to the qube is closed'));
    if (wasWell) await within(this.timeouts.partingSeconds, this.#over);
  }

  /** Ends the connection, because the qube has broken the rules. */
  distrust(problem: string): HostLostError {
    return this.#lose(new HostLostError(`the qube sent what qctl cannot accept: ${problem}`));
  }

  #lose(error: HostLostError): HostLostError {
    if (this.#lost) return this.#lost;
    this.#lost = error;
    this.#silence?.cancel();
    for (const { reject } of this.#pending.values()) reject(error);
    this.#pending.clear();
    this.channel.end();
    return error;
  }

  #waitAnew(): void {
    this.#silence?.cancel();
    if (this.#pending.size > 0)
      this.#silence = timeLimit(this.timeouts.silenceSeconds, this.#giveUp, this.channel.isRelayed);
  }

  readonly #giveUp = (): void => {
    const hint = 'It may be paused, out of memory or stuck.';
    const who = this.#greeting.isFound ? 'the qube gave no answer' : 'the agent did not start in the qube';
    this.#lose(new HostLostError(`${who} within ${this.timeouts.silenceSeconds} seconds`, { hint }));
  };

  async #follow(): Promise<void> {
    const { channel, timeouts } = this;
    let discarded = 0;
    const stderr = this.#drain(channel.stderr, this.#noteStderr());
    const stdout = this.#drain(channel.stdout, (bytes) => {
      if (!this.#lost) this.#read(bytes);
      else if ((discarded += bytes.length) > MAX_NOISE_BYTES) throw this.#lost;
    });
    let status: number | undefined;
    const exited = channel.exited.then(
      (code) => void (status = code),
      () => undefined,
    );
    await Promise.race([stdout, exited]);
    await within(timeouts.partingSeconds, Promise.all([stdout, stderr, exited]));
    const [greeted, inMidFrame] = [this.#greeting.isFound, this.#reader.inMidFrame];
    this.#lose(explainEnding({ status, untrustedStderr: this.#untrustedStderr, greeted, inMidFrame }));
  }

  /** Resolves once the stream has ended or broken off, which the ending explains. */
  #drain(stream: Readable, take: (bytes: Buffer) => void): Promise<void> {
    stream.on('data', (bytes: Buffer) => {
      try {
        take(bytes);
      } catch (error) {
        if (error instanceof UntrustedError) this.distrust(error.message);
        stream.destroy();
      }
    });
    return new Promise((resolve) => finished(stream, () => resolve()));
  }

  #read(bytes: Buffer): void {
    for (const frame of this.#reader.read(this.#greeting.after(bytes))) this.#receive(frame);
  }

  #noteStderr(): (bytes: Buffer) => void {
    let total = 0;
    return (bytes) => {
      if ((total += bytes.length) > MAX_NOISE_BYTES)
        throw new UntrustedError(`more than ${MAX_NOISE_BYTES} bytes on stderr`);
      const latest = bytes.subarray(-STDERR_KEPT).toString();
      this.#untrustedStderr = (this.#untrustedStderr + latest).slice(-STDERR_KEPT);
    };
  }

  #receive({ untrustedHeader, body }: WireFrame): void {
    const message = check(parseUntrustedJson(untrustedHeader, HEADER_LIMITS, 'a frame'), MESSAGE, 'a frame');
    if (message.type === 'heartbeat') return this.#heartbeat();
    const call = this.#pending.get(message.id);
    if (!call) throw new UntrustedError('an answer to a call that was not made');
    if (message.type === 'output') {
      if (!call.output || body.length === 0) throw new UntrustedError('output that no command wrote');
      if (call.output.total + body.length > call.output.limit) throw new UntrustedError('output without end');
      call.output.add(message.stream, body);
      return this.#signOfLife();
    }
    if (message.type === 'error') call.reject(cannot(call.action, message.reason, message.code));
    else
      call.resolve({
        value: check(message.value, ANSWERS[call.op] as Schema<never>, `the answer to ${call.op}`),
        body,
      });
    this.#pending.delete(message.id);
    this.#waitAnew();
  }

  #heartbeat(): void {
    const due = (performance.now() - this.#openedAt) / 1000 / HEARTBEAT_SECONDS;
    if (++this.#heartbeats > 2 * due + SPARE_HEARTBEATS) throw new UntrustedError('heartbeats without end');
    this.#signOfLife();
  }

  #signOfLife(): void {
    if ([...this.#pending.values()].some(({ slowUntil }) => slowUntil > performance.now())) this.#waitAnew();
  }
}
