import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { test } from 'node:test';
import { AdminClient, EMPTY_REPLY, UNREACHABLE } from '../../src/qubesd/client.ts';
import { availablePciDevices, Devices } from '../../src/qubesd/devices.ts';
import { getRules, normaliseRule } from '../../src/qubesd/firewall.ts';
import { getGlobalProperties, getProperties } from '../../src/qubesd/properties.ts';
import { findQube, isQubeName, listQubes } from '../../src/qubesd/qubes.ts';
import { PROJECT, temporaryFolder } from '../support/qctl.ts';

const transcript = JSON.parse(fs.readFileSync(path.join(PROJECT, 'test/recordings/admin-api.transcript.json'), 'utf8'));
const recorded = (note) => transcript.find((exchange) => exchange.note === note);

/** Answers as qubesd does: only once the client has closed its side. */
async function serve(t, answer) {
  const socketPath = path.join(temporaryFolder(), 'qubesd.sock');
  const requests = [];
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    const chunks = [];
    socket.on('data', (chunk) => chunks.push(chunk));
    socket.on('end', () => socket.end(answer(requests[requests.push(Buffer.concat(chunks).toString()) - 1])));
  });
  await new Promise((resolve) => server.listen(socketPath, resolve));
  t.after(() => server.close());
  return { admin: new AdminClient(socketPath), requests };
}

const replaying = (t, ...notes) =>
  serve(t, (request) => notes.map(recorded).find((exchange) => exchange.request === request)?.reply ?? '');

test('sends the recorded bytes, and reads each recorded reply', async (t) => {
  let reply;
  const { admin, requests } = await serve(t, () => reply);
  let played = 0;
  for (const exchange of transcript) {
    const [, method, arg, dest, payload] = /^([\w.]+)\+(\S*) dom0 name (\S+?)\0(.*)$/s.exec(exchange.request) ?? [];
    if (!method || exchange.reply.startsWith('1\0')) continue;
    reply = exchange.reply;
    const call = admin.call(method, dest, arg, payload);
    const [status, kind, , message] = reply.split('\0');
    if (status === '0') assert.equal(await call, reply.slice(2), exchange.note);
    else await assert.rejects(call, reply ? { kind, message } : { kind: EMPTY_REPLY }, exchange.note);
    assert.equal(requests.at(-1), exchange.request);
    played++;
  }
  assert.ok(played >= 90, `only ${played} exchanges were played`);
});

test('reads qubes and properties', async (t) => {
  const { admin } = await replaying(
    t,
    'Initial fleet',
    'Global properties',
    'dom0 has few properties',
    'Missing destination',
  );
  assert.deepEqual((await listQubes(admin))[1], {
    name: 'debian-13',
    klass: 'TemplateVM',
    state: 'Halted',
    uuid: '548ddfc9-d289-411d-8d7b-4e67a78bfac3',
  });
  assert.equal(await findQube(admin, 'mail'), undefined);
  const globals = await getGlobalProperties(admin);
  assert.deepEqual(globals.get('clockvm'), { inherited: true, type: 'vm', value: '' });
  assert.deepEqual(globals.get('default_dispvm'), { inherited: false, type: 'vm', value: 'default-dvm' });
  assert.equal((await getProperties(admin, 'dom0')).has('netvm'), false);
});

test('undoes the escapes of GetAll', async (t) => {
  const { admin } = await serve(t, () => '0\0kernelopts default=False type=str a\\\\nb\\nc\n');
  assert.equal((await getProperties(admin, 'work')).get('kernelopts').value, 'a\\nb\nc');
});

test('normalises firewall rules as qubesd did', async (t) => {
  const { admin } = await replaying(t, 'Rules come back normalised');
  const written = recorded('Replace the rules').request.split('\0')[1].trimEnd().split('\n');
  assert.deepEqual(written.map(normaliseRule), await getRules(admin, 'mail'));
  assert.equal(normaliseRule('dsthost=2001:DB8:0::1 action=drop'), 'action=drop dst6=2001:db8::1/128');
  assert.throws(() => normaliseRule('action=accept dstports=22'), /dstports needs proto/);
  for (const words of ['proto=tcp dstports=70000', 'proto=udp dstports=90-80', 'proto=icmp icmptype=256'])
    assert.throws(() => normaliseRule(`action=accept ${words}`), /not valid: \w+ takes a/);
  assert.throws(() => normaliseRule('action=accept\naction=drop comment=a\nb'), /not valid/);
});

test('assigns and unassigns a device with the recorded requests', async (t) => {
  const { admin, requests } = await replaying(t, 'PCI devices', 'Assignments', 'Assign a PCI device', 'Unassign');
  assert.deepEqual((await availablePciDevices(admin)).map(({ address }) => address).slice(0, 2), [
    '00:14.0',
    '00:1f.6',
  ]);
  const devices = await Devices.of(admin, 'sys-net', 'pci');
  await devices.unassign(devices.assigned[0]);
  await devices.assign(devices.assigned[0]);
  assert.deepEqual(requests.slice(-2), [recorded('Unassign').request, recorded('Assign a PCI device').request]);
});

test('refuses what would break the header, and says when qubesd is away', async (t) => {
  const { admin, requests } = await serve(t, () => '0\0');
  await assert.rejects(admin.call('admin.vm.tag.Set', 'work', 'a dom0 name vault'), /no space/);
  await assert.rejects(admin.call('admin.vm.notes.Set', 'work', '', 'x'.repeat(70_000)), /at most 65536/);
  assert.deepEqual(requests, []);
  await assert.rejects(new AdminClient(`${admin.socketPath}.gone`).call('admin.vm.List'), { kind: UNREACHABLE });
});

test('knows which names a qube can have', () => {
  assert.deepEqual(['work', 'a.b_c-1', 'x'.repeat(31)].filter(isQubeName).length, 3);
  assert.deepEqual(['', '1a', 'none', 'x-dm', 'x'.repeat(32), 'a b', 'a\n'].filter(isQubeName), []);
});
