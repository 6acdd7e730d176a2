import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { QctlError } from '../../src/base/diagnostics/diagnostic.ts';
import { showStacksAt } from '../../src/base/diagnostics/internal-error.ts';
import { parseCall } from '../../src/cli/call-arguments.ts';
import { localHost } from '../../src/dom0/host/local-host.ts';
import { errorResult, runWithoutPillar } from '../../src/minion/run-call.ts';
import { callerOf } from '../support/call.ts';
import { runStates } from '../support/run-states.ts';

test('a guard that could not run fails its state, though a dry run excuses what may yet be made', async () => {
  const states = `
cwd: {cmd: [run, name: 'true', cwd: /nowhere, unless: 'false']}
user: {test: [nop, runas: no-such-user, onlyif: 'true', check_cmd: ['true']]}`;
  const { outcomes, byId } = await runStates(states);
  assert.equal(outcomes, 'cwd=false user=false');
  assert.match(byId.cwd.comment, /unless could not be run: .*\/nowhere/);
  assert.equal((await runStates(states, { test: true })).outcomes, 'cwd=null user=true');
  const odd = 'a: {test: [nop, onlyif: False]}\nb: {test: [nop, unless: [grep a: b]]}\nc: {test: [nop, onlyif: True]}';
  assert.equal((await runStates(odd)).outcomes, 'a=false b=false c=true');
});

test('a prereq may name a state that has to wait for it in another way too', async () => {
  const changes = (id, requisites = '') => `${id}: {test: [succeed_with_changes, ${requisites}]}`;
  const config = changes('config');
  for (const [states, order] of [
    [
      [config, changes('stop', 'prereq: [config, plugin]'), changes('plugin', 'require: [config]')],
      'stop config plugin',
    ],
    [
      [
        changes('plugin', 'onchanges: [link]'),
        changes('link', 'watch: [config]'),
        config,
        changes('stop', 'prereq: [plugin, config]'),
      ],
      'stop config link plugin',
    ],
    [[changes('stop', 'prereq: [plugin]'), changes('plugin', 'require: [stop, config]'), config], 'config stop plugin'],
  ]) {
    const { byId } = await runStates(states.join('\n'));
    assert.equal(Object.keys(byId).join(' '), order);
    assert.ok(Object.values(byId).every(({ result, changes }) => result && changes.testing));
  }
});

test('__env__ under a state chooses the environment of its files', async () => {
  const { call, root } = await callerOf({
    'srv/user_salt/f': 'user',
    'srv/salt/f': 'base',
    'srv/salt/s.sls': '@ROOT@/out/f: {file.managed: [source: "salt://f", __env__: user]}',
  });
  await call('state.apply', 's');
  assert.equal(fs.readFileSync(`${root}/out/f`, 'utf8'), 'user');
});

test("export * in a tree's module replaces a built-in function", async () => {
  const { call } = await callerOf({
    'srv/salt/_modules/test.ts': "export * from './lib/a.ts';",
    'srv/salt/_modules/lib/a.ts': "export * from './b'; export * from '../test.ts';",
    'srv/salt/_modules/lib/b.ts': "export const ping = defineFunction({ summary: 's', args: {}, run: () => 'mine' });",
  });
  assert.equal((await call('test.ping')).value, 'mine');
});

test('saltenv= and pillarenv= read the enabled tops beside their own top file', async () => {
  const { call } = await callerOf({
    'srv/salt/_tops/user/u.top': 'user: {work: [u]}\nbase: {work: [b]}',
    'srv/user_salt/top.sls': 'user: {work: [own]}',
    'srv/pillar/_tops/user/p.top': 'user: {work: [p]}',
    'srv/user_pillar/p.sls': 'colour: blue',
  });
  assert.deepEqual((await call('state.show_top', 'saltenv=user')).value, { user: ['own', 'u'] });
  assert.equal((await call('pillar.get', 'colour', 'pillarenv=user')).value, 'blue');
});

test('a pillar that did not render fails only what reads it', async () => {
  const { context, root } = await callerOf({ 'out/f': '' });
  const call = (fn, ...words) => runWithoutPillar(context, parseCall(fn, words), new QctlError('no pillar'));
  assert.equal((await call('file.remove', `${root}/out/f`)).value, true);
  for (const words of [
    ['pillar.get', 'a'],
    ['state.apply'],
    ['state.sls_exists', 'a'],
    ['pillar.raw'],
    ['config.get', 'a'],
  ])
    assert.equal((await call(...words)).error, 'no pillar', words[0]);
});

test('a bug says that it is one wherever it is met, with its stack at the level debug', async () => {
  const host = { ...localHost(), stat: () => undefined.size };
  const { call } = await callerOf(
    {
      'srv/salt/template.sls': "{{ salt['file.file_exists']('/a') }}",
      'srv/salt/code.sls.ts':
        "export default async ({ call }) => { await call('file.file_exists', ['/a']); return {}; };",
      'srv/salt/state.sls': '/a: file.exists',
      'srv/salt/own.sls.ts': 'export default () => undefined.size;',
    },
    { host },
  );
  const said = async (sls) => JSON.stringify((await call('state.apply', sls)).value);
  for (const sls of ['template', 'code', 'state']) {
    showStacksAt('warning');
    assert.match(await said(sls), /"a bug in qctl, not a mistake in your files: TypeError.*-l debug/);
    assert.doesNotMatch(await said(sls), /verdicts.test.ts/);
    showStacksAt('debug');
    assert.match(await said(sls), /at .*verdicts.test.ts/);
  }
  assert.doesNotMatch(await said('own'), /bug in qctl/);
  const full = Object.assign(new Error('ENOSPC: no space left on device'), { code: 'ENOSPC' });
  assert.deepEqual(errorResult(full).value, [full.message]);
});
