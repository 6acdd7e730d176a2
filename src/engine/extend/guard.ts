import { AsyncLocalStorage } from 'node:async_hooks';
import { setImmediate } from 'node:timers/promises';
import { inspect } from 'node:util';
import { createContext, Script } from 'node:vm';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { describeError } from '../../base/diagnostics/format.ts';
import { InternalError } from '../../base/diagnostics/internal-error.ts';
import type { Emit } from '../context/events.ts';
import { HostLostError } from '../host/host.ts';
import { placesIn } from './script.ts';

/** How long a tree's code may compute, from its start to its first `await`. */
export const MAX_COMPUTE_SECONDS = 60;
const MAX_TRAIL = 5;

/** Whose code is being entered, and where what it prints goes. */
export interface CodeOrigin {
  readonly file: string;
  readonly emit: Emit;
}

interface Visit extends CodeOrigin {
  /** Calls to qctl that are under way, whether the code awaits them or not. */
  readonly pending: Set<Promise<unknown>>;
  readonly timers: NodeJS.Timeout[];
  onStray(thrown: unknown): void;
}

const visits = new AsyncLocalStorage<Visit>();
/** The visits that have not ended, each with the means to fail it. */
const waiting = new Map<Visit, (error: QctlError) => void>();
let runTimed: (<T>(work: () => T) => T) | undefined;

export const currentEntry = (): CodeOrigin | undefined => visits.getStore();

/** A timer that a tree's code leaves behind does not keep qctl from exiting. */
export function ownTimer(timer: NodeJS.Timeout): NodeJS.Timeout {
  const visit = visits.getStore();
  if (!visit || !waiting.has(visit)) return timer.unref();
  visit.timers.push(timer);
  return timer;
}

/** Whatever was thrown, as an error at the user's line and with no stack trace. */
export function located(thrown: unknown, file: string, stack = thrown instanceof Error ? thrown.stack : ''): Error {
  if (
    thrown instanceof InternalError ||
    thrown instanceof HostLostError ||
    (thrown instanceof QctlError && thrown.location)
  )
    return thrown;
  const error = thrown instanceof QctlError ? thrown : new QctlError(messageOf(thrown));
  const [location = { file }, ...callers] = placesIn(stack);
  error.location = location;
  error.trail = callers.slice(0, MAX_TRAIL).map((caller) => ({ what: 'reached from', location: caller }));
  return error;
}

function messageOf(thrown: unknown): string {
  if ((thrown as NodeJS.ErrnoException | undefined)?.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') {
    return `the code was still computing after ${MAX_COMPUTE_SECONDS} s; look for an endless loop`;
  }
  if (!(thrown instanceof Error)) return typeof thrown === 'string' ? thrown : inspect(thrown);
  return thrown.name === 'Error' ? thrown.message : `${thrown.name}: ${thrown.message}`;
}

/** What a tree's promise or callback throws unheard would end the process, and with it the cleaning up. */
function hearStrays(event: 'unhandledRejection' | 'uncaughtException'): void {
  process.on(event, (thrown: unknown) => {
    const visit = visits.getStore();
    if (visit) visit.onStray(thrown);
    else if (process.listenerCount(event) === 1) throw thrown;
  });
}

function prepare(): <T>(work: () => T) => T {
  hearStrays('unhandledRejection');
  hearStrays('uncaughtException');
  process.on('beforeExit', () => {
    for (const giveUp of waiting.values())
      giveUp(new QctlError('the code waits for a promise that nothing will settle'));
  });
  const [script, slot] = [new Script('work()'), createContext()];
  return <T>(work: () => T) =>
    script.runInContext(Object.assign(slot, { work }), { timeout: MAX_COMPUTE_SECONDS * 1000 }) as T;
}

function visitOf(entry: CodeOrigin): Visit {
  const onStray = (thrown: unknown): void =>
    entry.emit({ type: 'log', level: 'error', message: describeError(located(thrown, entry.file)) });
  return { ...entry, pending: new Set(), timers: [], onStray };
}

function enter<T>(visit: Visit, work: () => T): T {
  const timed = (runTimed ??= prepare());
  try {
    return visits.run(visit, () => timed(work));
  } catch (error) {
    throw located(error, visit.file);
  }
}

/** Runs a tree's code that cannot wait, such as the top level of a module. */
export const guardSync = <T>(entry: CodeOrigin, work: () => T): T => enter(visitOf(entry), work);

/** Runs a tree's code. A call to qctl that it forgot to await still ends before this does, and its failure counts. */
export async function guard<T>(entry: CodeOrigin, work: () => T | Promise<T>): Promise<T> {
  const strays: unknown[] = [];
  const visit = visitOf(entry);
  const afterwards = { ...visit };
  visit.onStray = (thrown) => void strays.push(thrown);
  try {
    const result = await new Promise<T>((resolve, reject) => {
      waiting.set(visit, reject);
      Promise.resolve(enter(visit, work)).then(resolve, reject);
    });
    do {
      await Promise.all(visit.pending);
      await setImmediate();
    } while (visit.pending.size > 0);
    if (strays.length > 0) throw strays[0];
    return result;
  } catch (error) {
    throw located(error, entry.file);
  } finally {
    waiting.delete(visit);
    for (const timer of visit.timers) timer.unref();
    Object.assign(visit, afterwards);
  }
}

/** For a call from a tree's code to qctl: a failure is told at the line that made the call. */
export function onBehalf<T>(call: () => Promise<T>): Promise<T> {
  const [visit, site] = [visits.getStore(), new Error()];
  const work = (async () => call())();
  const ended: Promise<unknown> = Promise.allSettled([work]).then(() => visit?.pending.delete(ended));
  visit?.pending.add(ended);
  return work.catch((error: unknown) => {
    throw located(error, visit?.file ?? '', site.stack);
  });
}
