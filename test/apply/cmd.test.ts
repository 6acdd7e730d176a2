import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { localHost } from '../../src/dom0/host/local-host.ts';
import { confineToFolder } from '../../src/sandbox/folder/host.ts';
import { eventually } from '../support/agent.ts';
import { needs } from '../support/needs.ts';
import { temporaryFolder, tree } from '../support/qctl.ts';
import { runStates } from '../support/run-states.ts';

test('a timeout fails the state and keeps the output so far, unless it is ignored', async () => {
  const slow = 'run, name: echo started; sleep 60, timeout: 0.3';
  const { byId, outcomes } = await runStates(`a: {cmd: [${slow}]}\nb: {cmd: [${slow}, ignore_timeout: true]}`);
  assert.equal(outcomes, 'a=false b=true');
  assert.equal(byId.a.changes.stdout, 'started\necho started; sleep 60 : Timed out after 0.3 seconds');
});

test('hidden and quiet output stays out of the live view', async () => {
  const { events } = await runStates(`
a: {cmd: [run, name: echo hidden, hide_output: true]}
b: {cmd: [run, name: echo quiet, output_loglevel: quiet]}
c: {cmd: [run, name: echo shown, onlyif: echo checking]}`);
  assert.deepEqual(
    events.flatMap((event) => event.line ?? []),
    ['shown'],
  );
});

test('a background command outlives the run', async () => {
  const dir = temporaryFolder();
  const { byId } = await runStates(
    `a: {cmd: [run, name: 'timeout 20 sh -c "until [ -e go ]; do sleep 0.02; done"; touch done', cwd: ${dir}, bg: true]}`,
  );
  assert.deepEqual([byId.a.result, byId.a.changes.retcode, fs.readdirSync(dir)], [true, null, []]);
  fs.writeFileSync(`${dir}/go`, '');
  await eventually(() => fs.existsSync(`${dir}/done`));
});

test('a dry run runs only the test_name of a stateful command', async () => {
  const dir = temporaryFolder();
  const yaml = `a: {cmd: [run, name: touch ran, cwd: ${dir}, stateful: [test_name: echo changed=yes]]}`;
  assert.deepEqual([(await runStates(yaml, { test: true })).outcomes, fs.readdirSync(dir)], ['a=null', []]);
});

test('runas serves the command, its conditions and a script', needs('root'), async () => {
  const script = `${temporaryFolder()}/private script.sh`;
  fs.writeFileSync(script, '#!/bin/sh\necho $(id -un) $USER $1', { mode: 0o600 });
  const { byId } = await runStates(`
a: {cmd: [script, source: ${script}, args: word, runas: nobody, onlyif: 'test $(id -un) = nobody']}
b: {cmd: [run, name: 'true', runas: no-such-user]}
c: {module: [run, cmd.run: [id -un], runas: nobody]}`);
  assert.equal(byId.a.changes.stdout, 'nobody nobody word');
  assert.deepEqual([byId.b.result, byId.b.comment], [false, "User 'no-such-user' is not available"]);
  assert.deepEqual(byId.c.changes, { 'cmd.run': 'nobody' });
});

test('a condition that the host cannot run fails its state', async () => {
  const host = confineToFolder(localHost(), temporaryFolder());
  const { byId } = await runStates("a: {test: [nop, unless: 'true']}", { host });
  await host.close();
  assert.deepEqual([byId.a.result, /plain-folder/.test(byId.a.comment)], [false, true]);
});

test('cmd.run uses a shell on the command line, but not in a template', async () => {
  const { json } = tree({
    'srv/salt/s.sls': `a: {test.show_notification: [text: "{{ salt['cmd.run']('echo a; echo b') }}"]}`,
  });
  const [typed, rendered] = await Promise.all([json('cmd.run', 'echo a; echo b >&2; false'), json('state.apply', 's')]);
  assert.deepEqual([typed.value, typed.failed], ['a\nb', true]);
  assert.equal(Object.values(rendered.value)[0].comment, 'a; echo b');
});

test('a command runs in / where the home is missing, and one that is missing is still an error', async () => {
  const host = localHost();
  await host.setEnvironment({ HOME: `${temporaryFolder()}/gone` });
  const { byId } = await runStates('a: {cmd: [run, name: pwd]}\nb: {cmd: [run, name: no-such, python_shell: false]}', {
    host,
  });
  await host.close();
  assert.deepEqual([byId.a.changes.stdout, byId.b.result], ['/', false]);
});
