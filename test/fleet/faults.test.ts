import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { offline, removeProgram, runUntil, strays, verdicts } from '../support/fleet.ts';
import { needs } from '../support/needs.ts';
import { sandbox } from '../support/sandbox.ts';

const slow = (seconds) => `
first: test.succeed_with_changes
slow: {cmd.run: [name: sleep ${seconds}]}
last: test.succeed_with_changes`;

const box = await sandbox(undefined, {
  fleet: {
    qubes: {
      work: offline(),
      barred: offline({ features: { 'prohibit-start': 'under repair' } }),
      stubborn: offline({ features: { 'sandbox.ignore-shutdown': '1' }, properties: { shutdown_timeout: 1 } }),
      windows: offline({ features: { os: 'Windows' } }),
      unmanaged: offline({ properties: { management_dispvm: '' } }),
      asleep: offline({ running: true }),
    },
  },
  files: { 'srv/salt/slow.sls': slow(1), 'srv/salt/endless.sls': slow(600) },
});
const inQubes = (...args) => box.run('--skip-dom0', ...args);
const endless = (...args) => runUntil(box, 'work', 'slow', 'state.apply', 'endless', ...args);

async function assertFailed(run, verdict) {
  const result = await run;
  assert.match(verdicts(result).work ?? '', verdict, result.all);
  assert.notEqual(result.exitCode, 0);
  assert.deepEqual(await strays(box), []);
  return result;
}

test('each qube that cannot be configured has its cause, and the others finish', async () => {
  await box.call('admin.vm.Pause', 'asleep');
  const run = await inQubes('--targets=barred,stubborn,windows,unmanaged,asleep,work', 'test.ping');
  assert.deepEqual(verdicts(run), {
    asleep: 'ERROR (it is paused)',
    barred: 'ERROR (it did not start: Qube start is prohibited. Rationale: under repair)',
    stubborn: 'ERROR (it did not halt cleanly: it would not shut down, and was killed)',
    unmanaged: 'ERROR (it has no management_dispvm)',
    windows: 'ERROR (it runs Windows, and only a qube with python3 can be configured)',
    work: 'OK',
  });
  assert.deepEqual([run.exitCode, await strays(box), (await box.states()).asleep], [1, ['asleep'], 'Paused']);
  await box.call('admin.vm.Kill', 'asleep');
});

test('a qube that dies', needs('namespaces'), async () => {
  const { run } = await endless();
  await box.call('admin.vm.Kill', 'work');
  await assertFailed(run, /^ERROR \((it|the qube) died/);
});

test('a qube that is paused during its run', needs('namespaces'), async () => {
  const { run } = await endless();
  await box.call('admin.vm.Pause', 'work');
  await assertFailed(run, /^ERROR \(it was paused during the run/);
});

test('a qube that takes too long', async () => {
  await box.call('admin.vm.feature.Set', 'work', 'sandbox.boot-delay', '1.5');
  await assertFailed(inQubes('--targets=work', '--timeout=1', 'test.ping'), /^ERROR \(timed out after 1 s/);
  await box.call('admin.vm.feature.Remove', 'work', 'sandbox.boot-delay');
});

test('a command that outlasts --timeout is ended, in a qube that stays running', needs('namespaces'), async (t) => {
  await box.call('admin.vm.Start', 'work');
  t.after(() => box.call('admin.vm.Shutdown', 'work', 'wait'));
  const run = await inQubes('--targets=work', '--isolation=jail', '--timeout=4', 'state.apply', 'endless');
  assert.deepEqual(
    [verdicts(run).work, run.exitCode, (await box.states()).work],
    ['ERROR (timed out after 4 s)', 1, 'Running'],
  );
  assert.doesNotMatch((await box.sh('work', 'cat /proc/[0-9]*/cmdline')).stdout, /sleep.600|qctl-agent/);
});

test('a full disk fails the state with its cause, and leaves the old file alone', needs('namespaces'), async (t) => {
  await box.call('admin.vm.Start', 'work');
  t.after(() => box.call('admin.vm.Shutdown', 'work', 'wait'));
  const made = await box.sh('work', 'mkdir /disk && mount -t tmpfs -o size=64k tmpfs /disk && echo old >/disk/file');
  assert.equal(made.exitCode, 0, made.all);
  box.write({ 'srv/salt/large': Buffer.alloc(3e6) });
  const run = await inQubes('--targets=work', 'state.single', 'file.managed', '/disk/file', 'source=salt://large');
  assert.match(verdicts(run).work, /^ERROR \(.*No space left on device/);
  assert.deepEqual([run.exitCode, (await box.sh('work', 'ls -A /disk; cat /disk/file')).stdout], [2, 'file\nold']);
});

test('one interrupt lets the running state end, and starts no other', needs('namespaces'), async () => {
  const { run } = await runUntil(box, 'work', 'slow', '--out=json', 'state.apply', 'slow');
  run.kill('SIGINT');
  const { stdout, stderr, exitCode } = await run;
  assert.deepEqual(
    Object.values(JSON.parse(stdout).work).map(({ result }) => result),
    [true, true, false],
  );
  assert.match(stderr, /work: ERROR \(interrupted; 1 of 3 states not run\)/);
  assert.deepEqual([exitCode, await strays(box)], [130, []]);
});

test('a second interrupt stops now, and says what was applied', needs('namespaces'), async () => {
  const { run } = await endless();
  run.kill('SIGTERM');
  await once(run.stderr, 'data');
  run.kill('SIGTERM');
  const { stderr } = await assertFailed(run, /^ERROR \(interrupted\)/);
  assert.match(
    stderr,
    /first \(test.succeed_with_changes\): changed\n.*partly applied: slow \(cmd.run\)\n.*Not applied/,
  );
});

test('with memory for one job at a time, the others wait their turn', async (t) => {
  const qubes = { a: offline(), b: offline(), huge: offline({ properties: { memory: 2000 } }) };
  const small = await sandbox(t, { fleet: { memory: 900, qubes } });
  const { huge, ...others } = verdicts(await small.run('--skip-dom0', '--targets=a,b,huge', 'test.ping'));
  assert.deepEqual(others, { a: 'OK', b: 'OK' });
  assert.match(huge, /^ERROR \(it did not start: too little memory/);
  assert.deepEqual(await strays(small), []);
});

test('a qube without Python is told apart', needs('namespaces'), async (t) => {
  const bare = await sandbox(t, { fleet: { node: false, qubes: { work: offline() } } });
  await removeProgram(bare, 'debian-12', 'python3');
  const run = await bare.run('--skip-dom0', '--targets=work', 'test.ping');
  assert.match(verdicts(run).work, /^ERROR \(.*python3/i);
  assert.deepEqual(await strays(bare), []);
});
