import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { describeError } from '../../src/base/diagnostics/format.ts';
import { needs } from '../support/needs.ts';
import { qctl, tree } from '../support/qctl.ts';
import { inRepository, servers, textOf } from './servers.ts';

const gitfs = (more = '', remote = 'file://@ROOT@/repo') => ({
  'etc/salt/minion.d/git.conf': `fileserver_backend: [gitfs]\ngitfs_remotes:\n  - ${remote}\n${more}`,
});

test('files keep their bytes and mode, and links stay within the commit', needs('git'), async () => {
  const { root, files } = servers(gitfs());
  inRepository(
    root,
    `mkdir d; printf '\\377\\n' > 'd/é x'; chmod +x d/*; ln -s 'd/é x' in; ln -s ../etc/salt/minion out; save`,
  );
  const [file, bytes] = [await files.find('base', 'in'), Buffer.from([255, 10])];
  assert.deepEqual([file.mode, await files.read(file)], [0o755, bytes]);
  assert.equal(await files.hash(file, 'md5'), createHash('md5').update(bytes).digest('hex'));
  assert.deepEqual((await files.list('base', '')).files, ['d/é x', 'in']);
});

test('an environment may be mapped to a ref, be a commit, or fall back', needs('git'), async () => {
  const remote = 'file://@ROOT@/repo:\n    - fallback: master\n    - saltenv:\n      - user:\n        - ref: mine';
  const { root, files } = servers(gitfs('gitfs_env_blacklist: [old]\ngitfs_provider: pygit2', remote));
  const first = inRepository(
    root,
    'printf 1 > a; save; git rev-parse HEAD; printf 2 > a; save; git branch old; git checkout -qb mine; printf 3 > a; save',
  );
  assert.deepEqual(await files.environments(), ['base', 'user']);
  const texts = await Promise.all([first, 'other', 'user', 'old'].map((saltenv) => textOf(files, 'a', saltenv)));
  assert.deepEqual(texts, ['1', '2', '3', undefined]);
});

test('a run sees one commit until it updates', needs('git'), async () => {
  const { root, files } = servers(gitfs());
  inRepository(root, 'printf 1 > a; save');
  assert.equal(await textOf(files, 'a'), '1');
  inRepository(root, 'printf 2 > a; save');
  assert.equal(await textOf(files, 'a'), '1');
  await files.update();
  assert.equal(await textOf(files, 'a'), '2');
});

test('a remote that cannot be read is an error that names the fix', needs('git'), async () => {
  const failure = (remote) => servers(gitfs('', remote)).files.environments().then(assert.fail, describeError);
  const foreign = await failure('nosuchscheme://me:p@hunter2@/states.git');
  assert.match(foreign, /git\.conf:3.*not a local repository.*git clone --mirror/s);
  assert.doesNotMatch(foreign, /hunter2/);
  assert.match(await failure('file://@ROOT@/absent'), /absent is not a folder/);
  assert.match(await failure('file://@ROOT@/out'), /not a git repository/);
});

test('a missing git is an error that names the fix', async () => {
  const { root } = tree({ ...gitfs(), 'repo/a': '' });
  const run = await qctl(['--dom0-only', `--config-dir=${root}/etc/salt`, 'fileserver.update'], {
    env: { PATH: root },
  });
  assert.equal(run.exitCode, 1);
  assert.match(run.all, /qubes-dom0-update git/);
});

test("a stale branch's missing SLS names the branch and the setting that excludes it", needs('git'), async () => {
  const { root, run } = tree(gitfs());
  inRepository(root, `echo > a; save; git checkout -qb old; echo 'old: {work: [retired]}' > top.sls; save`);
  const { exitCode, all } = await run('state.apply');
  assert.equal(exitCode, 1);
  assert.match(all, /\(branch old\)\/top\.sls:1.*retired.*gitfs_saltenv_blacklist: \[old\]/s);
});
