import assert from 'node:assert/strict';
import { test } from 'node:test';
import { qctl, tree } from '../support/qctl.ts';

const STATE = { 'srv/salt/s.sls': 'one: test.nop\n' };

test('what would have no effect gets a warning', async () => {
  const { run } = tree(STATE);
  for (const [args, message] of [
    [['--timeout=5', 'test.ping'], /--timeout is for qubes/],
    [['state.apply', 'saltenv=usr'], /saltenv: there is no environment 'usr'\s+Did you mean 'user'/],
    [['state.apply', 's', 'pillarenv=usr'], /pillarenv: there is no environment 'usr'/],
  ]) {
    assert.match((await run(...args)).stderr, message);
  }
});

test('test= takes no word but True and False', async () => {
  const { exitCode, value } = await tree(STATE).json('state.apply', 's', 'test=Flase');
  assert.equal(exitCode, 1);
  assert.match(value[0], /'test' must be True or False/);
});

test('broken settings still give one JSON document', async () => {
  const { run } = tree({ 'etc/salt/minion.d/bad.conf': 'a: [\n' });
  const document = async (...args) => JSON.parse((await run('--out=json', ...args)).stdout);
  assert.match((await document('test.ping')).local[0], /bad\.conf/);
  assert.match((await document('lint'))[0].file, /bad\.conf/);
  assert.deepEqual(await document('explain', 'top'), []);
});

test('empty roots are answered with --file-root', async () => {
  const { run } = tree();
  for (const args of [['lint'], ['lint', 'notes'], ['doc', 'notes']]) {
    assert.match((await run(...args)).all, /--file-root \./);
  }
  assert.doesNotMatch((await tree(STATE).run('lint', 'notes')).all, /--file-root/);
});

test('sandbox has help like the other commands', async () => {
  assert.match((await qctl(['help', 'sandbox'])).stdout, /sandbox exec DIR QUBE/);
});

test('a wrong command line still gives one JSON document', async () => {
  const failure = async (...args) => {
    const { exitCode, stdout } = await qctl(args);
    return [exitCode, JSON.parse(stdout)];
  };
  const local = ['there is no flag --targts\nDid you mean --targets?'];
  assert.deepEqual(await failure('--targts=a', '--out', 'json', 'test.ping'), [2, { local }]);
  assert.deepEqual(await failure('explain', '--out=json', '--all'), [2, []]);
  const [exitCode, document] = await failure('--sandbox=/no/such/box', '--out=json', 'test.ping');
  assert.deepEqual([exitCode, /is not a sandbox/.test(document.local[0])], [1, true]);
});

test('lint fails for an environment that does not exist', async () => {
  const { run } = tree(STATE);
  for (const names of [[], ['*']]) {
    const { exitCode, all } = await run('lint', ...names, 'saltenv=usr');
    assert.equal(exitCode, 1);
    assert.match(all, /there is no environment 'usr'[^]*Did you mean 'user'/);
  }
});
