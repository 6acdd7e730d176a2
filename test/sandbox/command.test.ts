import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { test } from 'node:test';
import { readFleetFile } from '../../src/sandbox/fleet-file.ts';
import { findSandbox } from '../../src/sandbox/layout.ts';
import { stopDaemon } from '../../src/sandbox/session.ts';
import { qctl, temporaryFolder, writeFiles } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

test('create and destroy leave a folder alone that is not theirs', async () => {
  const folder = temporaryFolder();
  writeFiles(folder, { precious: 'x' });
  for (const [action, message] of [
    ['create', /is not empty/],
    ['destroy', /is not a sandbox/],
  ]) {
    const { exitCode, stderr } = await qctl(['sandbox', action, folder]);
    assert.notEqual(exitCode, 0);
    assert.match(stderr, message);
  }
  assert.deepEqual(fs.readdirSync(folder), ['precious']);
});

test('a mistake in a fleet file is reported with its line', () => {
  const folder = temporaryFolder();
  for (const [text, line, message] of [
    ['boot_delay: 1\nqbues: {}', 2, /no key 'qbues'/],
    ['\uFEFFqubes:\r\n  a:\r\n    label: pink\r\n', 3, /Label does not exist/],
    ['qubes:\n  a:\n    properties:\n      memory: lots', 4, /as int/],
    ['boot_delay: 1\rqbues: {}', 2, /no key 'qbues'/],
    ['qubes:\n  a:\n    running: maybe', 3, /true or false/],
    ['qubes:\n  9lives: {}', 2, /cannot start with/],
    ['qubes:\n  a: {}\n  a: {}', 3, /unique/],
    ['qubes: [a]', 1, /must be a map/],
    ['qubes:\n  a: &same {}\n  b: *same', 3, /cannot have aliases/],
  ]) {
    writeFiles(folder, { 'fleet.yaml': text });
    assert.throws(
      () => readFleetFile(`${folder}/fleet.yaml`),
      (error) => message.test(error.message) && error.location.line === line,
      text,
    );
  }
});

test('false in a fleet file turns a feature off', () => {
  const folder = temporaryFolder();
  writeFiles(folder, { 'fleet.yaml': "qubes: {a: {features: {service.cups: false, gui: true, word: 'false'}}}" });
  const { features } = readFleetFile(`${folder}/fleet.yaml`).state.qubes.get('a');
  assert.deepEqual(Object.fromEntries(features), { 'service.cups': '', gui: '1', word: 'false' });
});

for (const fleet of [{}, { form: 'folders' }]) {
  test(`${fleet.form ?? 'the best form'}: a long, odd path; commands at once; a restart; signals; destroy`, async (t) => {
    const box = await sandbox(t, { fleet, name: `it's a long, odd: #name ${'é'.repeat(60)}` });
    assert.equal((await box.run('state.apply')).exitCode, 0);
    await box.exec('dom0', ['qvm-create', '--label', 'blue', 'work']);
    await stopDaemon(findSandbox(box.dir));

    const both = await Promise.all([1, 2].map((number) => box.sh('work', `qubesdb-read name; exit ${number}`)));
    assert.deepEqual(
      both.map(({ stdout, exitCode }) => [stdout, exitCode]),
      [
        ['work', 1],
        ['work', 2],
      ],
    );
    assert.equal((await box.exec('dom0', ['qvm-ls', '--raw-list', '--running'])).stdout, 'dom0');

    const counter = `let n = 0; process.on('SIGINT', () => n++ || setTimeout(() => process.exit(40 + n), 200));
      setInterval(() => {}, 1000); console.log('ready')`;
    const child = box.exec('dom0', ['node', '-e', counter], { detached: true });
    await once(child.stdout, 'data');
    process.kill(-child.pid, 'SIGINT');
    assert.equal((await child).exitCode, 41);

    await box.call('admin.vm.Start', 'work');
    assert.equal((await qctl(['sandbox', 'destroy', box.dir])).exitCode, 0);
    assert.equal(fs.existsSync(box.dir), false);
    await assert.rejects(box.call('admin.vm.List'), { kind: 'Unreachable' });
  });
}

test('in plain folders, an app qube starts from its template and keeps only its private files', async (t) => {
  const box = await sandbox(t, { fleet: { form: 'folders', qubes: { work: {} } } });
  await box.exec('debian-12', ['touch', '/etc/shared', '/etc/skel/first', '/home/user/own']);
  await box.exec('work', ['touch', '/etc/lost', '/home/user/kept']);
  assert.equal(
    (await box.sh('work', 'echo etc/* home/user/*')).stdout,
    'etc/shared etc/skel home/user/first home/user/kept',
  );
  assert.match((await box.sh('work', 'cat /etc/passwd')).stderr, /would be this machine's own/);
});

test("in plain folders, a qube's links are not followed on the machine when it halts and boots", async (t) => {
  const [box, outside] = [await sandbox(t, { fleet: { form: 'folders' } }), temporaryFolder()];
  writeFiles(outside, { 'home/precious': 'x' });
  const script = `rm -r rw home; ln -s "$(cat)" rw; cp -P rw home`;
  assert.equal((await box.sh('debian-12', script, { input: outside })).exitCode, 0);
  assert.equal((await box.sh('debian-12', 'readlink home')).stdout, outside);
  assert.deepEqual(fs.readdirSync(outside, { recursive: true }), ['home', 'home/precious']);
});
