import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { apply, withDisposable } from '../../src/api/index.ts';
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

test('an unknown option or a wrong type is refused before anything happens', async () => {
  for (const [options, message] of [
    [{ dryRun: true }, /has no option 'dryRun'/],
    [{ target: ['work'] }, /has no option 'target'/],
    [{ test: 'false' }, /'test' must be true or false/],
    [{ targets: 'work' }, /'targets' must be an array/],
    [{ sls: [] }, /'sls' must be/],
    [{ isolation: 'none' }, /'isolation' must be/],
    [{ dom0Only: true, targets: ['work'] }, /cannot be used together/],
    ['mail', /takes an object/],
  ]) {
    const configDir = temporaryFolder();
    await assert.rejects(apply(typeof options === 'string' ? options : { configDir, ...options }), message);
  }
  await assert.rejects(
    withDisposable({ test: true }, () => assert.fail()),
    /has no option 'test'/,
  );
});
