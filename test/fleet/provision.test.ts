import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { test } from 'node:test';
import { PyDict } from '../../src/base/python/dict.ts';
import { findSite } from '../../src/cli/site.ts';
import { runCommand } from '../../src/dom0/job/qube-command.ts';
import { planProvision } from '../../src/dom0/plan/provision-plan.ts';
import { openDisposable } from '../../src/dom0/run/disposable.ts';
import { passesOfProvision } from '../../src/dom0/run/provision.ts';
import { Run } from '../../src/dom0/run/run.ts';
import { loadSettings } from '../../src/dom0/settings/load.ts';
import { strays, variablesOf } from '../support/fleet.ts';
import { needs } from '../support/needs.ts';
import { qctl, temporaryFolder } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

const provision = (request) => Run.with(request, async (run) => run.perform(await passesOfProvision(run, request)));

const box = await sandbox(undefined, {
  fleet: { form: 'folders' },
  files: {
    'srv/user_salt/vault/init.top': 'user: {dom0: [vault.create], tpl-vault: [vault.install], vault: [vault.install]}',
    'srv/user_salt/vault/create.sls': `
vault: {qvm.vm: [present: [template: tpl-vault, label: black], prefs: [netvm: ''], require: [qvm: tpl-vault]]}
tpl-vault: {qvm.clone: [source: debian-12]}`,
    'srv/user_salt/vault/install.sls': 'install: test.succeed_with_changes',
    'srv/user_salt/vault/menus.sls': 'menus: test.succeed_with_changes',
    'srv/salt/broken.top': 'base: {debian-12: [broken]}',
    'srv/salt/broken.sls': 'broken: test.fail_without_changes',
    'srv/salt/note.sls': '/home/user/note: {file.managed: [contents: configured, makedirs: true]}',
  },
});
const site = findSite(variablesOf(box));
const { signal } = new AbortController();
const options = {
  site,
  settings: loadSettings(site, undefined, assert.fail),
  stop: signal,
  kill: signal,
  onEvent() {},
};
const vault = { ...options, formulas: ['vault'], lastPass: ['vault.menus'] };
const ended = ({ outcomes }) => outcomes.map(({ target, verdict }) => `${target} ${verdict}`);

test('a plan has the qubes that dom0 would make, in order, and changes nothing', async () => {
  const before = await box.states();
  const step = { states: ['vault.install'], certain: true, isNew: true };
  assert.deepEqual(await Run.with(vault, (run) => planProvision(run, vault)), {
    dom0: ['vault.create'],
    qubes: [
      { ...step, name: 'tpl-vault', waitsFor: [], starts: ['tpl-vault'] },
      { ...step, name: 'vault', waitsFor: ['tpl-vault'], starts: ['vault'] },
    ],
    last: ['vault.menus'],
  });
  assert.deepEqual([await box.states(), box.started()], [before, []]);
});

test('a typo in any name is found before anything changes', async () => {
  await assert.rejects(provision({ ...vault, formulas: ['valut'] }), { hint: "Did you mean 'vault'?" });
  await assert.rejects(provision({ ...vault, lastPass: ['vault.menu'] }), { hint: "Did you mean 'vault.menus'?" });
  assert.equal((await box.states()).vault, undefined);
});

test("a formula's top gives dom0's part and the targets, and the last pass follows", async () => {
  const result = await provision(vault);
  assert.deepEqual(
    [ended(result), result.errors, result.exitCode],
    [['dom0 ok', 'tpl-vault ok', 'vault ok', 'dom0 ok'], [], 0],
  );
  assert.deepEqual(await strays(box), []);
});

test('the last pass is left out after a failure', async () => {
  const result = await provision({ ...vault, formulas: ['broken'] });
  assert.deepEqual([ended(result), result.exitCode], [['dom0 skip', 'debian-12 error'], 2]);
  assert.match(result.errors[0], /vault.menus was not applied/);
});

test('a disposable is configured, and goes with the netvms that it started', async () => {
  const disposable = await openDisposable(options);
  const result = await disposable.apply({ fn: 'state.apply', args: ['note'], keywords: new PyDict() });
  assert.deepEqual(ended(result), [`${disposable.name} ok`]);
  assert.deepEqual(await strays(box), [disposable.name, 'sys-firewall', 'sys-net']);
  await assert.rejects(disposable.run(['true'], process), /a plain-folder sandbox cannot run commands/);
  assert.deepEqual([await disposable.close(), await strays(box)], [[], []]);
});

test("a disposable's command runs as its user, with its input and its status", needs('namespaces'), async (t) => {
  const real = await sandbox(t, {
    files: { 'srv/salt/note.sls': '/etc/note: {file.managed: [contents: configured]}' },
  });
  const command = ['sh', '-c', 'whoami; cat /etc/note -; exit 7'];
  const args = ['--sandbox', real.dir, 'disposable', '--from=default-mgmt-dvm', 'note', '--', ...command];
  const { stdout, exitCode } = await qctl(args, { input: 'typed' });
  assert.deepEqual([stdout, exitCode, await strays(real)], ['user\nconfigured\ntyped', 7, []]);
});

test("a qube's raw bytes reach a pipe, but no terminal", async () => {
  const qrexecClient = path.join(temporaryFolder(), 'qrexec-client');
  fs.writeFileSync(qrexecClient, `#!/bin/sh\nprintf '\\033[2J'; printf '\\033[2J' >&2`, { mode: 0o755 });
  const [stdout, stderr] = [new PassThrough(), Object.assign(new PassThrough(), { isTTY: true })];
  await runCommand({ ...findSite({}), qrexecClient }, 'work', ['true'], { stdout, stderr }, signal);
  assert.deepEqual([String(stdout.read()), String(stderr.read())], ['\x1b[2J', '_[2J']);
});

test('a disposable that is kept outlives the next run', async () => {
  await assert.rejects(openDisposable({ ...options, from: 'debian-12' }), /not a disposable template/);
  const disposable = await openDisposable({ ...options, from: 'default-mgmt-dvm', keep: true });
  await disposable.close();
  await box.run('test.ping');
  assert.deepEqual(await strays(box), [disposable.name]);
});
