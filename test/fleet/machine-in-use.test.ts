import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { readSettings } from '../../src/qubesd/qube-settings.ts';
import { logOf, offline, strays, until, variablesOf, verdicts } from '../support/fleet.ts';
import { needs } from '../support/needs.ts';
import { qctl } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

const netvm = (more = {}) => offline({ ...more, properties: { provides_network: true, ...more.properties } });
const behind = (name) => ({ properties: { netvm: name } });
/** It waits until its qube has the file. */
const WAIT = 'wait: {file.exists: [name: /home/user/go, retry: {attempts: 900, interval: 0.1}]}';

const box = await sandbox(undefined, {
  fleet: { form: 'folders', qubes: { a: {}, b: {}, lone: offline(), late: offline() } },
  files: { 'srv/salt/wait.sls': WAIT },
});
const letGo = (qube) => box.exec(qube, ['touch', '/home/user/go']);

async function waitingIn(qube, ...args) {
  const begun = () => logOf(box, qube).split('running wait ').length;
  const before = begun();
  const run = qctl(['--skip-dom0', ...args, 'state.apply', 'wait'], { env: variablesOf(box) });
  await until(() => begun() > before || run.exitCode !== null);
  return { run };
}

test('a qube that the user starts before its turn stays running', async (t) => {
  t.after(() => box.call('admin.vm.Kill', 'lone'));
  await letGo('lone');
  const { run } = await waitingIn('late', '--targets=late,lone', '--max-concurrency=1');
  await box.call('admin.vm.Start', 'lone');
  await letGo('late');
  assert.deepEqual([(await run).exitCode, await strays(box)], [0, ['lone']]);
});

test('a netvm that the user has restarted is no longer the run to halt', async (t) => {
  t.after(
    async () => void (await box.call('admin.vm.Kill', 'sys-firewall'), await box.call('admin.vm.Kill', 'sys-net')),
  );
  const { run } = await waitingIn('a', '--targets=a');
  await box.call('admin.vm.Kill', 'sys-firewall');
  await box.call('admin.vm.Start', 'sys-firewall');
  await letGo('a');
  assert.match((await run).stderr, /sys-net was started for this run, and is left running/);
  assert.deepEqual(await strays(box), ['sys-firewall', 'sys-net']);
  await box.exec('a', ['rm', '/home/user/go']);
});

test('of two runs that overlap, the last to end halts the netvms', async () => {
  const [first, second] = [await waitingIn('a', '--targets=a'), await waitingIn('b', '--targets=b')];
  await letGo('a');
  assert.equal((await first.run).stderr, '');
  assert.equal((await box.states())['sys-firewall'], 'Running');
  await letGo('b');
  assert.deepEqual([(await second.run).exitCode, await strays(box)], [0, []]);
});

test('the time for which qctl is stopped is not counted against a qube', async () => {
  await box.exec('late', ['rm', '/home/user/go']);
  const { run } = await waitingIn('late', '--targets=late', '--timeout=12');
  run.kill('SIGSTOP');
  await Promise.all([sleep(12_500), letGo('late')]);
  run.kill('SIGCONT');
  assert.match(verdicts(await run).late, /^OK/);
});

test("an earlier qube's netvm gives its memory to the next qube", async (t) => {
  const qubes = { 'net-a': netvm(), 'net-b': netvm(), a: behind('net-a'), b: behind('net-b') };
  const small = await sandbox(t, { fleet: { form: 'folders', memory: 1200, qubes } });
  const run = await small.run('--skip-dom0', '--targets=a,b', 'test.ping');
  assert.deepEqual([verdicts(run), await strays(small)], [{ a: 'OK', b: 'OK' }, []]);
});

const named = await sandbox(undefined, {
  fleet: {
    memory: 1500,
    qubes: {
      'default-dvm': { features: { inherited: 1 } },
      gateway: netvm({ class: 'DispVM', label: 'green', features: { 'service.x': 1 }, tags: ['edge'] }),
      client: behind('gateway'),
    },
    properties: { updatevm: 'gateway' },
  },
});
await named.call('admin.vm.feature.Remove', 'gateway', 'inherited');
await named.call('admin.vm.firewall.Set', 'gateway', '', 'action=accept dsthost=example.org\naction=drop\n');
await named.call('admin.vm.device.pci.Assign', 'gateway', 'dom0+00_14.0+_', "mode='required' _no-strict-reset='True'");

async function assertKept(run) {
  const facts = () =>
    Promise.all([
      readSettings(named.admin, 'gateway').then(({ properties, ...rest }) => ({
        ...rest,
        properties: new Map([...properties].filter(([key]) => !['uuid', 'qid', 'dispid'].includes(key))),
      })),
      named.call('admin.vm.property.Get', 'client', 'netvm'),
      named.call('admin.property.Get', 'dom0', 'updatevm'),
    ]);
  const before = await facts();
  const result = await run();
  assert.deepEqual(await facts(), before);
  assert.deepEqual([result.exitCode === 0, await strays(named)], [false, []]);
  return result;
}
const deletions = () => named.events('domain-delete').filter((name) => name === 'gateway').length;

test('a named disposable that cannot fit in memory is not started', async (t) => {
  await named.call('admin.vm.property.Set', 'gateway', 'memory', '2000');
  t.after(() => named.call('admin.vm.property.Reset', 'gateway', 'memory'));
  const run = await assertKept(() => named.run('--skip-dom0', '--targets=client,gateway', 'test.ping'));
  assert.match(verdicts(run).gateway, /^ERROR \(it did not start: too little memory: it needs 2000 MiB/);
  assert.match(verdicts(run).client, /^ERROR \(its netvm gateway did not start: too little memory/);
  assert.equal(deletions(), 0);
});

test('one whose start fails all the same is made again, whoever started it', needs('namespaces'), async () => {
  await named.call('admin.vm.feature.Set', 'gateway', 'prohibit-start', 'under repair');
  const inQube = await assertKept(() => named.run('--skip-dom0', '--targets=client', 'test.ping'));
  assert.match(verdicts(inQube).client, /its netvm gateway did not start: .*under repair/);
  const byState = await assertKept(() => named.run('state.single', 'qvm.start', 'client'));
  assert.match(byState.stdout, /gateway did not start: .*under repair/);
  const byCommand = await assertKept(() => named.run('cmd.run', 'qvm-start client'));
  assert.match(byCommand.all, /Domain is in use/);
  assert.match(byCommand.stderr, /made gateway again, .*under repair/);
  assert.equal(deletions(), 3);
});

test("a disposable's command waits for its session", needs('namespaces'), async () => {
  const service = '/usr/local/etc/qubes-rpc/qubes.WaitForSession';
  const script = `mkdir -p "$(dirname ${service})"; printf '#!/bin/sh\\nsleep 0.5; cat >/tmp/session' >${service}`;
  await named.sh('default-dvm', `${script}; chmod +x ${service}`);
  await named.call('admin.vm.property.Set', 'default-dvm', 'netvm', '');
  named.write({ 'srv/salt/nothing.sls': 'nothing: test.nop' });
  assert.equal((await named.run('disposable', 'nothing', '--', 'cat', '/tmp/session')).stdout, 'user');
});
