import { Console } from 'node:console';
import path from 'node:path';
import { Writable } from 'node:stream';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { change, failed, unchanged } from '../context/plan.ts';
import { arg, defineFunction, defineSls, defineState } from './definitions.ts';
import { currentEntry, ownTimer } from './guard.ts';

/** What a tree's code can import from 'qctl'. */
export const QCTL = { arg, change, defineFunction, defineSls, defineState, failed, unchanged, QctlError };

/** Printed text joins the run's messages, where it is masked and cannot end up in a frame or a JSON document. */
const printed = new Writable({
  write(chunk: Buffer, _encoding, done) {
    const entry = currentEntry();
    entry?.emit({ type: 'log', level: 'warning', message: `${path.basename(entry.file)}: ${String(chunk).trimEnd()}` });
    done();
  },
});

const OWN_PROCESS_PARTS: Readonly<Record<string | symbol, unknown>> = {
  stdout: printed,
  stderr: printed,
  exit(): never {
    throw new QctlError('process.exit() would end the whole run', { hint: 'Throw an error, or return failed(...).' });
  },
};

type StartTimer = (callback: () => void, ...rest: never[]) => NodeJS.Timeout;

function owned(start: StartTimer): StartTimer {
  // A proxy keeps the property that `promisify` looks for.
  return new Proxy(start, { apply: (_start, _this, given: Parameters<StartTimer>) => ownTimer(start(...given)) });
}

/** These stand in for Node's own globals. */
export const STAND_INS = {
  setTimeout: owned(setTimeout),
  setInterval: owned(setInterval),
  console: new Console({ stdout: printed, colorMode: false }),
  process: new Proxy(process, {
    get: (real, key): unknown =>
      Object.hasOwn(OWN_PROCESS_PARTS, key) ? OWN_PROCESS_PARTS[key] : Reflect.get(real, key),
  }),
};
