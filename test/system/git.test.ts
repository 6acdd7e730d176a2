import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { tree, writeFiles } from '../support/qctl.ts';

function remote() {
  const { root, json } = tree();
  const git = (folder, ...args) =>
    execFileSync('git', ['-C', `${root}/${folder}`, '-c', 'user.name=a', '-c', 'user.email=a@b', ...args], {
      encoding: 'utf8',
    }).trim();
  const commit = (text, ...more) => {
    writeFiles(root, { 'up/file': text });
    git('up', 'add', '.');
    git('up', 'commit', '-qm', text, ...more);
    return git('up', 'rev-parse', 'HEAD');
  };
  git('', 'init', '-qb', 'main', 'up');
  const [url, target] = [`file://${root}/up`, `${root}/out/clone`];
  const run = async (fn, ...args) => Object.values((await json('state.single', fn, ...args)).value)[0];
  const state = (fn, ...args) => run(fn, url, `target=${target}`, ...args);
  return { root, git, commit, url, target, run, state };
}

test('git.latest follows a branch, and discards work only when forced', needs('git'), async () => {
  const { root, commit, url, target, state } = remote();
  const latest = (...args) => state('git.latest', 'rev=main', ...args);
  const first = commit('one');
  assert.equal((await latest('test=True')).result, null);
  assert.ok(!fs.existsSync(target));
  assert.deepEqual((await latest()).changes, { new: `${url} => ${target}`, revision: { old: null, new: first } });
  const second = commit('two');
  assert.deepEqual((await latest()).changes, { revision: { old: first, new: second } });
  assert.deepEqual((await latest()).changes, {});

  const rewritten = commit('three', '--amend');
  assert.match((await latest()).comment, /force_fetch/);
  assert.match((await latest('force_fetch=True')).comment, /not a fast-forward/);
  writeFiles(root, { 'out/clone/file': 'mine' });
  assert.match((await latest()).comment, /uncommitted changes/);
  assert.equal(fs.readFileSync(`${target}/file`, 'utf8'), 'mine');
  const forced = { 'forced update': true, revision: { old: second, new: rewritten } };
  const reset = await latest('force_fetch=True', 'force_reset=True');
  assert.deepEqual(reset.changes, forced, reset.comment);
});

test('force_clone deletes what a folder holds only once the clone is whole', needs('git'), async () => {
  const { root, git, commit, target, state } = remote();
  const head = commit('one');
  writeFiles(root, { 'out/clone/mine': 'kept' });
  const broken = await state('git.latest', `rev=${'1'.repeat(40)}`, 'force_clone=True');
  assert.deepEqual([broken.result, broken.changes, fs.readdirSync(target)], [false, {}, ['mine']]);
  assert.equal((await state('git.latest', 'force_clone=True')).changes['forced clone'], true);
  assert.deepEqual(fs.readdirSync(target), ['.git', 'file']);
  assert.deepEqual([git('out/clone', 'rev-parse', 'HEAD'), git('out/clone', 'status', '--short')], [head, '']);
});

test('git.latest keeps a shallow clone at a tag', needs('git'), async () => {
  const { git, commit, state } = remote();
  const commits = ['v1', 'v2'].map((tag) => [commit(tag), git('up', 'tag', '-am', tag, tag)][0]);
  assert.equal((await state('git.latest', 'rev=v1', 'depth=1')).changes.revision.new, commits[0]);
  assert.deepEqual((await state('git.latest', 'rev=v1', 'depth=1')).changes, {});
  assert.deepEqual((await state('git.latest', 'rev=v2', 'depth=1')).changes, {
    revision: { old: commits[0], new: commits[1] },
  });
  assert.match((await state('git.latest', 'rev=v3')).comment, /No revision matching 'v3'/);
});

test('git.cloned switches branches, and git.config_set sets a key once', needs('git'), async () => {
  const { git, commit, target, state, run } = remote();
  commit('one');
  git('up', 'branch', 'side');
  assert.ok((await state('git.cloned')).changes.new);
  assert.deepEqual((await state('git.cloned', 'branch=side')).changes, { branch: { old: 'main', new: 'side' } });
  const set = () => run('git.config_set', 'a.b', 'multivar=x,y', `repo=${target}`);
  assert.deepEqual((await set()).changes, { 'a.b': { old: null, new: ['x', 'y'] } });
  assert.deepEqual((await set()).changes, {});
});
