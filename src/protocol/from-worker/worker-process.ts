import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { within } from '../../base/async/within.ts';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { GreetingSearch, WORKER_GREETING } from '../greeting.ts';
import { WORKER_START_SECONDS } from '../limits.ts';
import { stderrOf, type Program } from './program.ts';

/** A worker that has greeted: from here on, its input and output are frames. */
export interface Worker {
  readonly program: Program;
  /** Why it ended before its time. */
  readonly failure: () => Promise<WorkerEndedError>;
}

/** The statuses that qrexec-client or the kernel give in place of the worker's own. */
const ENDINGS = new Map([
  [125, 'could not be reached in its disposable'],
  [137, 'was killed'],
  [255, 'is gone, as its disposable died or was shut down'],
]);

export class WorkerEndedError extends QctlError {
  constructor(
    readonly status: number | undefined,
    readonly errorOutput: string,
  ) {
    const how = status === undefined ? 'closed its output' : (ENDINGS.get(status) ?? `ended with status ${status}`);
    const cause = /out of memory|allocation failed|bad_alloc/i.test(errorOutput) ? 'ran out of memory' : how;
    super(`the worker ${cause}`, { hint: errorOutput || undefined });
  }
}

/**
 * The script for `node -e` that takes the worker's code from stdin. It is one line.
 * A zero byte ends the code; what follows is for that code to read.
 */
export function loaderFor(code: Buffer): string {
  return [
    `var fs = require("fs"), code = Buffer.allocUnsafe(${code.length}), got = 0;`,
    `fs.writeSync(1, ${JSON.stringify(WORKER_GREETING)});`,
    // Several times as fast as a stream. The wait is for a stdin that does not block.
    `while (got < code.length) try { got += fs.readSync(0, code, got, code.length - got) || process.exit(1); }`,
    `catch (e) { if (e.code !== "EAGAIN") throw e; Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1); }`,
    `var end = code.indexOf(0);`,
    `Function("require", "received", String(end < 0 ? code : code.slice(0, end)))(require, code);`,
  ].join(' ');
}

/** False if the output ends first. */
async function findGreeting(output: Readable): Promise<boolean> {
  const search = new GreetingSearch(WORKER_GREETING);
  for await (const chunk of output.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    output.unshift(search.after(chunk));
    if (search.isFound) break;
  }
  return search.isFound;
}

/** Waits for a program that runs the loader. */
export async function greetWorker(program: Program, seconds = WORKER_START_SECONDS): Promise<Worker> {
  const errorOutput = stderrOf(program.stderr);
  async function failure(): Promise<WorkerEndedError> {
    const [exited] = await Promise.all([within(1, program.exited), within(1, finished(program.stderr))]);
    return new WorkerEndedError(exited ? await program.exited : undefined, errorOutput());
  }
  const greeted = findGreeting(program.stdout).catch((error: Error) => {
    throw new QctlError(`the worker did not start: ${error.message}`);
  });
  if (!(await within(seconds, greeted))) {
    throw new QctlError(`the worker did not start within ${seconds} s`);
  }
  if (!(await greeted)) throw await failure();
  return { program, failure };
}
