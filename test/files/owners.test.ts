import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { allChanges, verdicts, workbench } from './apply.ts';

test('owners are set, reported once, and kept by later writes', needs('root'), async () => {
  const { out, apply } = workbench({ 'srv/salt/t/sub/f': 'x\n', 'out/old/inner': 'a=1\n', 'out/setuid': '' });
  fs.chmodSync(out('setuid'), 0o4755);
  const owner = { user: 'daemon', group: 4321 };
  const states = [
    ['file.managed', 'new/f', { contents: 'x', makedirs: true, ...owner }],
    ['file.managed', 'setuid', owner],
    ['file.directory', 'old', { recurse: ['user', 'group'], ...owner }],
    ['file.replace', 'old/inner', { pattern: '1', repl: '2' }],
    ['file.recurse', 'tree', { source: 'salt://t', ...owner }],
    ['file.symlink', 'link', { target: 'nowhere', ...owner }],
    ['file.copy', 'copy', { source: out('old'), preserve: true, force: true }],
  ];
  const first = await apply(states);
  assert.deepEqual(first[0].changes, { diff: 'New file', ...owner });
  assert.deepEqual(first[1].changes, owner);
  const { uid } = fs.statSync(out('new/f'));
  assert.notEqual(uid, 0);
  for (const name of ['new', 'setuid', 'old/inner', 'old/inner.bak', 'tree', 'tree/sub/f', 'link', 'copy/inner']) {
    assert.deepEqual([fs.lstatSync(out(name)).uid, fs.lstatSync(out(name)).gid], [uid, 4321], name);
  }
  assert.equal(fs.statSync(out('setuid')).mode & 0o7777, 0o4755);
  assert.deepEqual(allChanges(await apply(states)), []);
});

test('only a dry run excuses a user that does not exist', async () => {
  const { out, apply } = workbench();
  const states = [
    ['file.managed', 'f', { contents: 'x', user: 'not-made-yet' }],
    ['file.directory', 'd', { group: 'not-made-yet' }],
  ];
  assert.deepEqual(verdicts(await apply(states, 'test=True')), [null, null]);
  const results = await apply(states);
  assert.deepEqual(verdicts(results), [false, false]);
  assert.match(results[0].comment, /User not-made-yet is not available/);
  assert.deepEqual(fs.readdirSync(out()), []);
});

test('backup_mode keeps the old file below root_dir', async () => {
  const { root, out, apply } = workbench({ 'etc/salt/minion.d/b.conf': 'backup_mode: minion\n', 'out/f': 'old\n' });
  await apply([['file.managed', 'f', { contents: 'new' }]]);
  const folder = `${root}/var/var/cache/salt/minion/file_backup${out()}`;
  assert.deepEqual(
    fs.readdirSync(folder).map((name) => fs.readFileSync(`${folder}/${name}`, 'utf8')),
    ['old\n'],
  );
});

test('a forced copy or move never destroys its own source', async () => {
  const { out, apply, read } = workbench({ 'out/d/f': 'precious' });
  const results = await apply([
    ['file.rename', 'd/f', { source: out('d/f'), force: true }],
    ['file.rename', 'd', { source: out('d/f'), force: true }],
    ['file.copy', 'd', { source: out('d/f'), force: true }],
  ]);
  assert.deepEqual(verdicts(results), [false, false, false]);
  assert.equal(read('d/f'), 'precious');
});
