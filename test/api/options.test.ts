import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { runOptions } from '../../src/api/options.ts';
import { temporaryFolder } from '../support/qctl.ts';

test("any number of qubes hear the caller's signal, and Node warns of no leak", async () => {
  const warnings = [];
  process.on('warning', ({ name }) => warnings.push(name));
  const caller = new AbortController();
  const { stop, kill } = runOptions({ configDir: temporaryFolder(), signal: caller.signal });
  let heard = 0;
  for (let qube = 0; qube < 20; qube++) {
    for (const signal of [stop, kill]) signal.addEventListener('abort', () => heard++);
  }
  caller.abort();
  await setImmediate();
  assert.deepEqual([heard, warnings], [20, []]);
});
