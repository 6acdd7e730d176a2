import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { faultyQubesd } from '../support/faulty-qubesd.ts';
import { logOf, offline, strays, variablesOf, verdicts } from '../support/fleet.ts';
import { qctl, temporaryFolder } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

const names = ['work', 'noisy', 'endless', 'liar'];
const box = await sandbox(undefined, {
  fleet: { form: 'folders', qubes: Object.fromEntries(names.map((name) => [name, offline()])) },
});
const ping = (targets, env) =>
  qctl(['--skip-dom0', `--targets=${targets}`, 'test.ping'], { env: { ...variablesOf(box), ...env } });

for (const call of ['admin.vm.Start+ dom0 name work', 'admin.vm.Create.DispVM', 'admin.vm.property.Set+netvm']) {
  test(`an empty reply to ${call} is an error, and what it did is undone`, async (t) => {
    const run = await ping('work', await faultyQubesd(t, box, (request) => request.startsWith(call) && 'empty'));
    assert.match(verdicts(run).work, /^ERROR \(.*qubesd gave no answer/);
    assert.deepEqual([run.exitCode, await strays(box)], [1, []]);
  });
}

test('cleaning up outlasts a qubesd that goes away', async (t) => {
  let gone = false;
  const fault = (request) => !gone && (gone = request.startsWith('admin.vm.Kill')) && 'away';
  const run = await ping('work', await faultyQubesd(t, box, fault));
  assert.deepEqual([gone, verdicts(run), await strays(box)], [true, { work: 'OK' }, []]);
});

test('a qubesd that goes away for good is an error that names what may be left', async (t) => {
  // The target's halt is asked for beside the disposable's end, and must not slip through first.
  const fault = (request) =>
    request.startsWith('admin.vm.Shutdown') ? 'dropped' : request.startsWith('admin.vm.Kill') && 'away';
  const run = await ping('work', await faultyQubesd(t, box, fault, Infinity));
  assert.match(verdicts(run).work, /^ERROR \(it did not halt cleanly: qubesd cannot be reached/);
  assert.match(run.stderr, /its management disposable \S+ was not removed: qubesd cannot be/);
  assert.deepEqual([run.exitCode, await strays(box)], [1, ['work']]);
  await box.call('admin.vm.Kill', 'work');
});

test('qubes that misbehave end in errors with no control character, and the others finish', async () => {
  const client = path.join(temporaryFolder(), 'qrexec-client');
  const script = String.raw`#!/bin/sh
case "$2 $3" in
  noisy*VMShell*) printf '\033[2J\rwork: OK\n'; printf '\033]0;title\007\n' >&2; exit 3 ;;
  endless*VMShell*) exec yes ;;
  liar*VMShell*) exit 0 ;;
esac
exec ${variablesOf(box).QCTL_QREXEC_CLIENT} "$@"`;
  fs.writeFileSync(client, script, { mode: 0o755 });
  const run = await ping(names.join(), { QCTL_QREXEC_CLIENT: client });
  const { work, ...others } = verdicts(run);
  assert.deepEqual(
    [work, ...Object.values(others).map((line) => line.slice(0, 7))],
    ['OK', ...Array(3).fill('ERROR (')],
  );
  assert.doesNotMatch(run.all + names.map((name) => logOf(box, name)).join(''), /[^\P{Cc}\n]/u);
  assert.deepEqual([run.exitCode, await strays(box)], [1, []]);
});

test('200 qubes that no top matches cost no call each', async (t) => {
  const qubes = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`q${n}`, {}]));
  const large = await sandbox(t, { fleet: { form: 'folders', qubes } });
  const run = await large.run('--all', 'state.apply');
  assert.equal(run.stdout.match(/^q\d+: SKIP/gm).length, 200);
  assert.ok(large.calls().length < 20, large.calls().join('\n'));
});
