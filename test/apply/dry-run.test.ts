import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { parseCommandLine } from '../../src/cli/command-line.ts';
import { callerOf } from '../support/call.ts';

const WRITES = { 'srv/salt/s.sls': '@ROOT@/out/f: {file.managed: [contents: x]}' };
const written = (root) => fs.readdirSync(`${root}/out`);

for (const [source, files] of Object.entries({
  pillar: { 'srv/pillar/top.sls': "base: {'*': [p]}", 'srv/pillar/p.sls': 'test: True' },
  grains: { 'etc/salt/grains': 'test: True' },
})) {
  test(`test: True in the ${source} makes a dry run and says so, until the command line calls it off`, async () => {
    const { call, root, warnings } = await callerOf({ ...WRITES, ...files });
    assert.equal((await call('state.apply', 's')).states[0].result, null);
    assert.equal((await call('state.low', '{state: file, fun: touch, name: @ROOT@/out/g}')).value.result, null);
    await call('slsutil.renderer', 'string={% do salt["state.sls"]("s") %}');
    assert.deepEqual(written(root), []);
    assert.match(warnings[0].message, new RegExp(`dry run.*${source}`));
    assert.equal((await call('state.apply', 's', 'test=False')).states[0].result, true);
  });
}

test('a state run takes every spelling of the request, and one that asks wins', async () => {
  const { call, root } = await callerOf(WRITES);
  for (const words of [['Test=True'], ['dry_run=1'], ['test=False', 'TEST=yes']]) {
    assert.equal((await call('state.single', 'file.touch', '@ROOT@/out/g', ...words)).states[0].result, null);
    assert.equal((await call('state.apply', 's', ...words)).states[0].result, null);
  }
  assert.equal((await call('state.test', 's', 'test=False')).states[0].result, null);
  assert.deepEqual(written(root), []);
});

test('a function with no dry run refuses the request, wherever it is called from', async () => {
  const { call, root } = await callerOf({
    'srv/salt/s.sls': `
by-name: {module.run: [name: cmd.run, cmd: touch @ROOT@/out/a, test: True]}
by-key: {module.run: [cmd.run: [touch @ROOT@/out/b, test: True]]}`,
    'srv/salt/_modules/mine.ts': `export const any = defineFunction({ summary: 's', args: {}, keywords: 'any', run: () => 'ran' });
export const own = defineFunction({ summary: 's', args: { test: arg.flag('t') }, run: ({ test }) => test });`,
  });
  await assert.rejects(call('cmd.run', 'touch @ROOT@/out/c', 'test=True'), /cmd.run has no dry run/);
  await assert.rejects(call('qvm.remove', 'work', 'test=maybe'), /True or False/);
  await assert.rejects(call('qvm.remove', 'work', 'tset=True'), /has no argument 'tset'/);
  for (const { comment } of (await call('state.apply', 's')).states) assert.match(comment, /has no dry run/);
  assert.match((await call('mine.any', 'test=True')).error, /has no dry run/);
  assert.equal((await call('mine.any')).value, 'ran');
  assert.equal((await call('mine.own', 'test=True')).value, true);
  assert.equal((await call('cmd.run', 'echo a', 'test=False')).value, 'a');
  assert.deepEqual(written(root), []);
  assert.throws(() => parseCommandLine(['state.apply', '--test']), { hint: 'For a dry run, write test=True.' });
});

test('a run that a template starts stays within a dry run, and its states do not count', async () => {
  const outer = "{% do salt['state.sls']('s,t', test=False) %}\nouter: test.nop";
  const { call, root, events } = await callerOf({
    ...WRITES,
    'srv/salt/t.sls': 't: test.nop',
    'srv/salt/o.sls': outer,
  });
  await call('state.apply', 'o', 'test=True');
  assert.deepEqual(written(root), []);
  events.length = 0;
  await call('state.apply', 'o');
  assert.deepEqual(written(root), ['f']);
  const counted = events.filter(({ type }) => type !== 'log').map(({ type, total }) => total ?? type);
  assert.deepEqual(counted, [1, 'state-started', 'state-ended']);
});

const state = (name, body) =>
  `export const ${name} = defineState({ summary: 's', args: {}, async plan({ name }, { host, call }) { ${body}; return unchanged('looked'); } });`;

test('a plan writes only in a temporary folder, in a dry run and in a real one', async () => {
  const { call, root } = await callerOf({
    'out/kept': 'x',
    'srv/salt/_states/my.ts': [
      state('write', "await host.write(name, Buffer.from('y'))"),
      state('append', "await host.append(name, Buffer.from('y'))"),
      state('stage', "await host.temporaryFolder({ parent: name + '/..' })"),
      state('move', "await host.rename(name, (await host.temporaryFolder()) + '/a')"),
      state('climb', "await host.remove((await host.temporaryFolder()) + '/../..' + name)"),
      state('calls', "await call('file.remove', [name])"),
      state(
        'looks',
        "await host.write((await host.temporaryFolder()) + '/a', Buffer.from('y')); await call('cmd.run', ['true'])",
      ),
    ].join('\n'),
  });
  for (const mode of ['test=True', 'test=False']) {
    for (const name of ['write', 'append', 'stage', 'move', 'climb', 'calls']) {
      const [{ result, comment }] = (await call('state.single', `my.${name}`, '@ROOT@/out/kept', mode)).states;
      assert.equal(result, false);
      assert.match(comment, /my\.ts:\d.*cannot[^]*given to change\(\)/);
    }
    assert.equal((await call('state.single', 'my.looks', 'x', mode)).exitCode, 0);
  }
  assert.equal(fs.readFileSync(`${root}/out/kept`, 'utf8'), 'x');
});

test("a file's template may write, as in Salt, but not in a dry run", async () => {
  const { call, root } = await callerOf({
    'srv/salt/t.j2': "{% do salt['file.mkdir']('@ROOT@/out/d') %}x",
    'srv/salt/s.sls': '@ROOT@/out/f: {file.managed: [source: "salt://t.j2", template: jinja]}',
  });
  assert.match((await call('state.apply', 's', 'test=True')).states[0].comment, /cannot be changed/);
  assert.deepEqual(written(root), []);
  await call('state.apply', 's');
  assert.deepEqual(written(root), ['d', 'f']);
});
