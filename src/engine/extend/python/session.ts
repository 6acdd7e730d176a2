import { onAbort } from '../../../base/async/aborts.ts';
import { timeLimit } from '../../../base/async/within.ts';
import { QctlError, type SourceLocation } from '../../../base/diagnostics/diagnostic.ts';
import { describeError } from '../../../base/diagnostics/format.ts';
import type { Data } from '../../../base/python/data.ts';
import type { Source } from '../../../base/source.ts';
import { textsIn } from '../../../language/secrets/texts.ts';
import type { Context } from '../../context/context.ts';
import { HostLostError } from '../../host/host.ts';
import type { PythonEnding, PythonFailure, PythonLoader, PythonTurn } from '../../host/python.ts';
import { Exchange } from '../exchange.ts';
import { answer } from './answer.ts';
import { pythonSlot } from './slot.ts';

/** How deep Python and qctl may call each other. */
export const MAX_NESTED_REQUESTS = 32;

/** Unless the tree raises them, these say only what is wrong with the code. */
const OF_THE_INTERPRETER = /^(Type|Attribute|Name|Index|ZeroDivision|Import|ModuleNotFound|Syntax|Indentation)Error\b/;

export interface Request {
  readonly message: { readonly type: string; readonly [field: string]: Data | undefined };
  /** The files that it enters, by their paths below the roots, or the text that it renders. */
  readonly enters: readonly string[] | Source;
  /** What the code is handed. */
  readonly given?: unknown;
  /** It changes nothing, so the first Ctrl-C ends it. */
  readonly onlyLooks?: boolean;
}

/** How a request ended, with the means to report what it made. */
export type Served = PythonEnding & { readonly exchange: Exchange; errorOf(failure: PythonFailure): QctlError };

/** A tree's Python on one target, in one process. A request that is made while it waits for an answer is nested. */
export class PythonSession {
  #loader: Promise<PythonLoader> | undefined;
  /** Why qctl has ended the process. */
  #endedBy: string | undefined;
  #isOver = false;
  /** For the outermost requests, and for those within each open question: the last that waits for its turn. */
  readonly #queues: Promise<unknown>[] = [Promise.resolve()];
  /** By the files' names in messages. */
  readonly #sources = new Map<string, Source>();
  /** The secrets that the code has kept from earlier calls, in `__context__` or in its globals. */
  #kept: string[] = [];

  /** A process that has ended takes only its own requests with it: the next one starts another. */
  static request(context: Context, request: Request): Promise<Served> {
    const slot = context.memo.of(pythonSlot);
    if (!slot.session || slot.session.#isOver) slot.session = new PythonSession();
    const { session } = slot;
    const queues = session.#queues;
    const served = queues.at(-1)!.then(() => session.#serve(context, request));
    queues[queues.length - 1] = served.catch(() => undefined);
    return served;
  }

  close(why?: string): void {
    this.#endedBy ??= why;
    this.#isOver = true;
    void this.#loader?.then((loader) => loader.close()).catch(() => undefined);
  }

  async #serve(context: Context, { message, enters, given, onlyLooks }: Request): Promise<Served> {
    if (this.#queues.length > MAX_NESTED_REQUESTS)
      throw new QctlError(`Python and qctl call each other deeper than the limit of ${MAX_NESTED_REQUESTS}`);
    const isFirst = !this.#loader;
    this.#loader ??= context.host.startPython();
    try {
      await this.#loader;
    } catch (error) {
      this.close();
      throw error;
    }
    const files = (await context.python?.fetchAll()) ?? [];
    const tree: Record<string, Data> = {};
    const entered = 'text' in enters ? [enters] : [];
    for (const { served, source } of files) {
      const isEntered = !('text' in enters) && enters.includes(served.path);
      // A file that cannot be read says so where it is imported.
      const text = source instanceof QctlError ? `raise ImportError(${JSON.stringify(source.message)})` : source.text;
      if (isFirst) tree[served.path] = [served.source, text];
      if (source instanceof QctlError) continue;
      this.#sources.set(served.source, source);
      if (isEntered) entered.push(source);
    }
    const file = entered[0]?.locate(0).file ?? '';
    if ('text' in enters) this.#sources.set(file, enters);

    const read: unknown[] = [given, this.#kept];
    const code = (): string[] => Array.from(this.#sources.values(), ({ text }) => text);
    const exchange = new Exchange(context, file, read, code);

    const slot = context.memo.of(pythonSlot);
    const { test, saltenv, settings } = context;
    const logLevel = settings.string('log_level') ?? 'warning';
    const request = { ...message, test, saltenv, logLevel, reload: slot.reload, tree: isFirst ? tree : null };
    slot.reload = false;
    const release =
      onlyLooks && this.#queues.length === 1 ? onAbort(context.stop, () => this.close('interrupted')) : undefined;
    try {
      const ending = await this.#converse(exchange, read, request, file);
      if (context.secrets.holds(read)) {
        const kept = await this.#converse(
          exchange,
          read,
          { ...request, type: 'kept', tree: null, reload: false },
          file,
        );
        this.#kept = textsIn(kept).filter((text) => context.secrets.holds(text));
      }
      return { ...ending, exchange, errorOf: (failure) => this.#errorOf(failure, exchange, read) };
    } catch (error) {
      this.close();
      throw error;
    } finally {
      release?.();
    }
  }

  /** Answers the code's questions until its request has ended. What it learns that may be secret goes to `read`. */
  async #converse(exchange: Exchange, read: unknown[], request: Data, file: string): Promise<PythonEnding> {
    for (let next = request; ;) {
      const { message, logs, secretsRead } = await this.#tell(exchange.context, next, file);
      read.push(...secretsRead);
      for (const log of logs) exchange.context.emit({ type: 'log', ...log, message: exchange.made(log.message) });
      if (message.type === 'returned' || message.type === 'raised' || message.type === 'absent') return message;
      this.#queues.push(Promise.resolve());
      try {
        next = { type: 'answer', value: await answer(message, exchange, read) };
      } catch (error) {
        if (error instanceof HostLostError) throw error;
        const refusal = describeError(error);
        read.push(refusal);
        next = { type: 'refusal', message: refusal };
      } finally {
        for (let last; last !== this.#queues.at(-1);) await (last = this.#queues.at(-1));
        void this.#queues.pop();
      }
    }
  }

  /** A qube's whole job has a time limit. dom0 has none, so there each of Python's turns gets it. */
  async #tell({ dom0, settings }: Context, message: Data, file: string): Promise<PythonTurn> {
    const seconds = dom0 && Number(settings.get('qctl_timeout'));
    const limit = seconds ? timeLimit(seconds, () => this.close(`timed out after ${seconds} s`)) : undefined;
    try {
      const turn = this.#isOver ? undefined : await (await this.#loader!).tell(message);
      if (turn) return turn;
      const hint = this.#endedBy ? undefined : 'It has crashed, run out of memory or called os._exit().';
      throw new QctlError(this.#endedBy ?? "Python's process has ended", {
        location: file ? { file } : undefined,
        hint,
      });
    } finally {
      limit?.cancel();
    }
  }

  /** Only a place in one of the tree's files is believed. */
  #errorOf({ message, places }: PythonFailure, exchange: Exchange, read: unknown): QctlError {
    const [location, ...callers] = places.flatMap(({ file, line }): SourceLocation[] => {
      const source = this.#sources.get(file);
      if (!source || line === undefined) return source ? [{ file }] : [];
      const before = source.text.split('\n', Math.max(line - 1, 0)).reduce((sum, text) => sum + text.length + 1, 0);
      return [{ ...source.locate(Math.min(before, source.text.length)), column: undefined }];
    });
    if (!OF_THE_INTERPRETER.test(message) || /\braise\b/.test(location?.sourceLine ?? ''))
      exchange.made(message.replace(/^\w+(: |$)/, ''));
    const trail = callers.map((caller) => ({ what: 'reached from', location: caller }));
    return exchange.context.secrets.conceal(read, new QctlError(message, { location, trail }));
  }
}
