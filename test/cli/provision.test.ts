import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { PROJECT, qctl } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

const box = await sandbox(undefined, {
  files: {
    'srv/salt/mail/init.top': 'base:\n  dom0: [mail.create]\n  tpl-mail: [mail.install]\n  mail: [mail.configure]\n',
    'srv/salt/mail/create.sls':
      'tpl-mail: {qvm.clone: [{source: debian-12}]}\nmail: {qvm.present: [{template: tpl-mail}, {label: blue}]}\n',
    'srv/salt/mail/install.sls': '/etc/mail.conf: {file.managed: [{contents: system}]}\n',
    'srv/salt/mail/configure.sls': '/etc/mail.conf: {file.exists: []}\n',
    'srv/salt/mail/last.sls': 'mail: {qvm.tags: [{add: [ready]}]}\n',
    'srv/salt/note.sls': '/home/user/note: {file.managed: [{contents: hello}]}\n',
    'srv/salt/broken.sls': 'broken: test.fail_without_changes\n',
  },
});
const disposables = async () => Object.keys(await box.states()).filter((name) => name.startsWith('disp'));

test('provision --plan prints the order, and changes nothing', async () => {
  const { stdout, exitCode } = await box.run('provision', 'mail', '--then', 'mail.last', '--plan');
  assert.equal(exitCode, 0);
  assert.match(
    stdout,
    /1\. dom0: mail\.create\n 2\. tpl-mail \(new\): mail\.install[^]* 3\. mail \(new\)[^]*waits for tpl-mail[^]* 4\. dom0: mail\.last/,
  );
  assert.deepEqual([box.started(), 'mail' in (await box.states())], [[], false]);
});

test('provision --plan leaves out a dom0 that is excluded, as the run does', async () => {
  const { stdout, exitCode } = await box.run('provision', 'mail', '--plan', '--exclude=dom0');
  assert.equal(exitCode, 0);
  assert.doesNotMatch(stdout, /mail\.create/);
});

test('provision --plan warns of what the run would refuse', async () => {
  const { stderr, exitCode } = await box.run('provision', 'mail', '--plan', 'test=Flase', 'salenv=base');
  assert.equal(exitCode, 0);
  assert.match(stderr, /no argument 'salenv'[^]*'test' must be True or False/);
});

test('--exclude with no selection gets a warning', async () => {
  const { stderr, exitCode } = await box.run('test.ping', '--exclude=sys-net');
  assert.deepEqual([exitCode, /--exclude has no effect/.test(stderr)], [0, true]);
});

test('an unknown target has its error in the document', async () => {
  const { value, exitCode } = await box.json('test.ping', '--targets=sys-nt');
  assert.deepEqual(
    [exitCode, value],
    [1, { local: true, 'sys-nt': ["there is no qube 'sys-nt'\nDid you mean 'sys-net'?"] }],
  );
});

test('provision runs dom0, the template, its qube and the last pass', async () => {
  const { value, exitCode, stderr } = await box.json('provision', 'mail', '--then', 'mail.last');
  assert.equal(exitCode, 0, stderr);
  assert.deepEqual(Object.keys(value), ['local', 'tpl-mail', 'mail']);
  assert.deepEqual(
    Object.values(value.local).map((state) => state.__run_num__),
    [0, 1, 2],
  );
  assert.equal(await box.call('admin.vm.tag.Get', 'mail', 'ready'), '1');
  assert.equal(fs.existsSync(path.join(box.dir, 'srv/salt/_tops/base/mail.top')), false);
});

test(
  "disposable passes on the command's input, output and status, and removes the qube",
  needs('namespaces'),
  async () => {
    const command = ['sh', '-c', 'cat /home/user/note -; exit 7'];
    const { stdout, stderr, exitCode } = await qctl(['--sandbox', box.dir, 'disposable', 'note', '--', ...command], {
      input: 'typed',
    });
    assert.deepEqual([stdout, exitCode], ['hello\ntyped', 7], stderr);
    assert.deepEqual(await disposables(), []);
  },
);

test('disposable runs no command after a failed state', async () => {
  const { stdout, exitCode } = await box.run('disposable', 'broken', '--', 'echo', 'ran');
  assert.deepEqual([stdout, exitCode, await disposables()], ['', 2, []]);
});

test('disposable --keep prints only the name, and leaves it running', async () => {
  const { stdout: name } = await box.run('disposable', '--from', 'default-dvm', '--keep', 'note');
  assert.equal((await box.states())[name], 'Running');
  await box.call('admin.vm.Kill', name);
});

test('the examples of the API work', needs('namespaces'), async () => {
  const example = (name, ...args) =>
    box.exec('dom0', [process.execPath, path.join(PROJECT, 'docs/examples', name), ...args]);
  const applied = await example('apply.mjs', 'note', 'mail');
  assert.equal(applied.stdout, 'mail: /home/user/note changed\nmail: ok, 1 states', applied.stderr);
  assert.equal((await example('disposable.mjs', 'note', 'one two three')).stdout, '3 words');
  const failed = await example('disposable.mjs', 'broken', 'one');
  assert.match(failed.stderr, /the states of the disposable \S+ failed/);
  assert.deepEqual(await disposables(), []);
});

test('doctor passes a sound dom0, and prints the fix for each fault', async () => {
  const sound = await box.run('doctor');
  assert.equal(sound.exitCode, 0, sound.all);
  assert.match(sound.stdout, /^ok +management disposable \(default-mgmt-dvm\)/m);

  box.write({
    'etc/salt/minion.d/typo.conf': 'file_roots:\n  base: [/srv/slat]\n',
    'etc/salt/master.d/x.conf': 'env_order: [base]\n',
  });
  await box.call('admin.vm.property.Set', 'mail', 'management_dispvm', '');
  const { stdout, exitCode } = await box.run('doctor');
  assert.equal(exitCode, 1);
  assert.match(stdout, /typo\.conf:2:\d+: \/srv\/slat does not exist/);
  assert.match(stdout, /master\.d\/x\.conf/);
  assert.match(stdout, /^FAULT +management disposable \(of mail\).*\n +Fix: .*qubes-prefs/m);
});
