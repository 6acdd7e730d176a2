import assert from 'node:assert/strict';
import fs from 'node:fs';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { sandbox } from '../support/sandbox.ts';

const TRANSCRIPT = JSON.parse(
  fs.readFileSync(new URL('../recordings/admin-api.transcript.json', import.meta.url), 'utf8'),
);

const RECORDED_FLEET = {
  form: 'folders',
  default_fleet: false,
  qubes: {
    'debian-13': { class: 'TemplateVM' },
    'sys-net': { template: 'debian-13', properties: { netvm: '', provides_network: true } },
    'default-dvm': { template: 'debian-13', properties: { template_for_dispvms: true } },
  },
  properties: { default_template: 'debian-13', default_netvm: 'sys-net', default_dispvm: 'default-dvm' },
};

const withoutUuids = (reply) => reply.replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, 'UUID');

async function eventsUntil(socket, last) {
  let events = '';
  for await (const chunk of socket) if ((events += chunk).endsWith(last)) break;
  return events;
}

test('qubesd gives the recorded replies of Qubes 4.3', async (t) => {
  const box = await sandbox(t, { fleet: RECORDED_FLEET });
  const random = new Map();
  const ours = (recorded) => [...random].reduce((result, [theirs, mine]) => result.replaceAll(theirs, mine), recorded);
  let stream;
  for (const { note, request, reply } of TRANSCRIPT) {
    if (stream && request.includes('force+wait')) assert.equal(await stream.got, stream.reply);
    const socket = connect(box.socket).end(ours(request));
    if (request.startsWith('admin.Events')) {
      stream = { reply, got: eventsUntil(socket, '\0domain-shutdown\0\0') };
      await box.call('admin.label.List');
      continue;
    }
    const got = await text(socket);
    if (/CloneFrom|CreateDisposable/.test(request) && reply.startsWith('0')) random.set(reply.slice(2), got.slice(2));
    assert.equal(withoutUuids(got), withoutUuids(ours(reply)), note);
  }
});

test('memory runs out, a qube may ignore a shutdown, and what qubesd refuses is refused', async (t) => {
  const offline = { netvm: '', memory: 600 };
  const stubborn = {
    properties: { ...offline, shutdown_timeout: 1 },
    features: { 'sandbox.ignore-shutdown': 1 },
    running: true,
  };
  const box = await sandbox(t, {
    fleet: { form: 'folders', memory: 1000, qubes: { stubborn, late: { properties: offline } } },
  });
  await assert.rejects(box.call('admin.vm.Start', 'late'), { kind: 'QubesMemoryError' });
  await assert.rejects(box.call('admin.vm.Shutdown', 'stubborn', 'wait'), { kind: 'QubesVMShutdownTimeoutError' });
  await box.call('admin.vm.Kill', 'stubborn');
  await box.call('admin.vm.Start', 'late');
  assert.deepEqual(box.started(), ['stubborn', 'late']);

  const capitals = box.call('admin.vm.firewall.Set', 'late', '', 'action=accept dsthost=Example.org\n');
  await assert.rejects(capitals, { kind: 'EmptyReply' });
  await assert.rejects(box.call('admin.vm.property.Set', 'sys-net', 'netvm', 'sys-firewall'), /Loops/);
});

test('a preloaded disposable is handed out running, and replaced', async (t) => {
  const box = await sandbox(t, { fleet: { form: 'folders' } });
  const events = connect(box.socket).end('admin.Events+ dom0 name dom0\0');
  const paused = eventsUntil(events, '\0domain-paused\0\0');
  await box.call('admin.vm.feature.Set', 'default-mgmt-dvm', 'preload-dispvm-max', '1');
  await paused;
  const spare = await box.call('admin.vm.feature.Get', 'default-mgmt-dvm', 'preload-dispvm');
  assert.equal(await box.call('admin.vm.CreateDisposable', 'default-mgmt-dvm'), spare);
  assert.equal((await box.states())[spare], 'Running');
  assert.notEqual(await box.call('admin.vm.feature.Get', 'default-mgmt-dvm', 'preload-dispvm'), spare);
});
