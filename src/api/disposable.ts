import { Readable, Writable } from 'node:stream';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { openDisposable, type DisposableQube } from '../dom0/run/disposable.ts';
import { causesOf } from '../ui/verdict.ts';
import { checkOptions } from './check-options.ts';
import { applyCall, runOptions, type CommonOptions, type StateOptions } from './options.ts';
import { publicResult, type Result } from './results.ts';

export const MAX_COMMAND_OUTPUT_BYTES = 64 * 1024 * 1024;

export interface DisposableOptions extends CommonOptions, Omit<StateOptions, 'test'> {
  /** The disposable template; the system's default one unless set. */
  readonly from?: string;
}

export interface CommandResult {
  readonly status: number;
  /** The qube's own bytes. They are hostile: do not print them to a terminal as they are. */
  readonly stdout: Buffer;
  readonly stderr: Buffer;
}

export interface Disposable {
  readonly name: string;
  apply(options: StateOptions): Promise<Result>;
  /** Runs a command as the qube's user. */
  run(argv: readonly string[], options?: { readonly input?: string | Uint8Array }): Promise<CommandResult>;
}

class Collector extends Writable {
  readonly #chunks: Buffer[] = [];
  #size = 0;

  override _write(chunk: Buffer, _encoding: string, done: (error?: Error) => void): void {
    this.#size += chunk.length;
    if (this.#size > MAX_COMMAND_OUTPUT_BYTES)
      return done(new QctlError(`the command printed more than ${MAX_COMMAND_OUTPUT_BYTES} bytes`));
    this.#chunks.push(chunk);
    done();
  }

  bytes(): Buffer {
    if (this.errored) throw this.errored;
    return Buffer.concat(this.#chunks);
  }
}

const isCommand = (argv: unknown): boolean =>
  Array.isArray(argv) && argv.length > 0 && argv.every((word) => typeof word === 'string');

function handleOf(qube: DisposableQube): Disposable {
  return {
    name: qube.name,
    async apply(options) {
      checkOptions('qube.apply', options);
      return publicResult(await qube.apply(applyCall(options)));
    },
    async run(argv, options = {}) {
      checkOptions('qube.run', options);
      if (!isCommand(argv))
        throw new QctlError("qube.run() takes the command as an array of strings, such as ['ls', '-l']");
      const { input = '' } = options;
      const [stdout, stderr] = [new Collector(), new Collector()];
      const status = await qube.run(argv, { stdin: Readable.from([Buffer.from(input)]), stdout, stderr });
      return { status, stdout: stdout.bytes(), stderr: stderr.bytes() };
    },
  };
}

async function prepare(qube: DisposableQube, options: StateOptions): Promise<void> {
  const { exitCode, outcomes, errors } = await qube.apply(applyCall(options));
  const causes = [...outcomes.flatMap((outcome) => [outcome.reason ?? [], causesOf(outcome)].flat()), ...errors];
  if (exitCode !== 0) throw new QctlError([`the states of the disposable ${qube.name} failed`, ...causes].join('\n'));
}

/** Makes a disposable, applies `sls` to it, and hands it to `use`. The qube is removed however that ends. */
export async function withDisposable<T>(
  options: DisposableOptions,
  use: (qube: Disposable) => Promise<T> | T,
): Promise<T> {
  checkOptions('withDisposable', options);
  if (typeof use !== 'function') throw new QctlError('withDisposable() takes a function after its options');
  const qube = await openDisposable({ ...runOptions(options), from: options.from });
  const work = async (): Promise<T> => {
    if (options.sls !== undefined) await prepare(qube, options);
    return use(handleOf(qube));
  };
  const [outcome] = await Promise.allSettled([work()]);
  const faults = await qube.close();
  if (outcome.status === 'rejected') throw outcome.reason;
  if (faults.length > 0) throw new QctlError(faults.join('\n'));
  return outcome.value;
}
