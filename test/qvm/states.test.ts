import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { QctlError } from '../../src/base/diagnostics/diagnostic.ts';
import { cloneQube } from '../../src/qubesd/create.ts';
import { findQube } from '../../src/qubesd/qubes.ts';
import { needs } from '../support/needs.ts';
import { inRunOrder } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

const box = await sandbox();

async function apply(sls, ...args) {
  box.write({ 'srv/salt/s.sls': sls });
  const { value, stderr } = await box.json('state.apply', 's', ...args);
  return { states: inRunOrder(value.local), stderr };
}

test('a dry run plans a qube on a template that is yet to be cloned', async () => {
  const sls = `
tpl-mail: {qvm.clone: [{source: debian-12}]}
mail: {qvm.present: [{template: tpl-mail}, {label: blue}]}
mail-prefs: {qvm.prefs: [{name: mail}, {label: blue}, {memory: 500}]}
mail-start: {qvm.start: [{name: mail}]}
mail-running: {qvm.running: [{name: mail}]}
`;
  const { states } = await apply(sls, 'test=True');
  assert.deepEqual(
    states.map(({ result }) => result),
    [null, null, null, null, true],
  );
  assert.deepEqual(states[2].changes, { 'qvm.create': { memory: { old: '*default*', new: 500 } } });
  assert.equal('tpl-mail' in (await box.states()), false);
});

test('a clone that fails half way is removed', async () => {
  const adjust = () => Promise.reject(new QctlError('the disk is full'));
  const cloning = cloneQube(box.admin, await findQube(box.admin, 'debian-12'), 'half', { adjust });
  await assert.rejects(cloning, { message: 'the disk is full', hint: 'half was removed again.' });
  assert.equal(await findQube(box.admin, 'half'), undefined);
});

test('meminfo-writer, which qubesd never stores, settles', async () => {
  const sls = 'default-dvm: {qvm.service: [{disable: [meminfo-writer]}]}';
  assert.notDeepEqual((await apply(sls)).states[0].changes, {});
  assert.deepEqual((await apply(sls)).states[0].changes, {});
});

test('a refused property leaves the earlier ones reported, and a stray key is warned of', async () => {
  const { states, stderr } = await apply(`
default-dvm:
  qvm.vm:
    - prefs:
      - label: green
      - netvm: debian-12
      - memroy: 600
`);
  assert.equal(states[0].result, false);
  assert.deepEqual(Object.keys(states[0].changes['qvm.prefs']['qvm.create']), ['label']);
  assert.match(stderr, /s\.sls:7:9: qvm\.prefs has no argument 'memroy'.*default-dvm[^]*Did you mean 'memory'/);
  assert.match(stderr, /default-dvm \(qvm\.vm\): prefs: /);
});

test('templates get an object that is true when the check passed', async () => {
  const { states } = await apply(`
{% set there, gone = salt['qvm.check']('sys-net'), salt['qvm.check']('sys-net', 'missing') %}
facts:
  test.configurable_test_state:
    - comment: "{{ 'yes' if there }} {{ there.retcode }} {{ gone.failed() }} {{ gone['retcode'] }} {{ salt['qvm.state']('sys-net').stdout }}"
`);
  assert.equal(states[0].comment, 'yes 0 True True Halted');
});

test('the functions take bare words, and their retcode is the exit status', async () => {
  assert.equal((await box.run('qvm.tags', 'sys-net', 'add', 'edge')).exitCode, 0);
  assert.equal(await box.call('admin.vm.tag.Get', 'sys-net', 'edge'), '1');
  const { exitCode, value } = await box.json('qvm.check', 'nope');
  assert.deepEqual([exitCode, value.local.retcode], [1, 1]);
});

/** Applies twice. The first run must succeed, and the second must find nothing to do. */
async function settle(sls) {
  const first = await apply(sls);
  for (const { result, comment } of first.states) assert.equal(result, true, comment);
  for (const { result, changes } of (await apply(sls)).states) assert.deepEqual([result, changes], [true, {}]);
  return first;
}

test('a named disposable is cloned with its devices, and a host name may have capitals', async () => {
  await settle(`
usb: {qvm.present: [{class: DispVM}, {template: default-dvm}, {label: red}]}
usb-prefs: {qvm.prefs: [{name: usb}, {virt_mode: hvm}, {pcidevs: ['00:1f.6']}, {pci_strictreset: False}]}
usb-rules: {qvm.firewall: [{name: usb}, {set: [action=accept dsthost=Mail.Example.org comment=Mail]}]}
spare-usb: {qvm.clone: [{source: usb}]}
`);
  assert.match(await box.call('admin.vm.device.pci.Assigned', 'spare-usb'), /^dom0\+00_1f\.6.*_no-strict-reset='True'/);
  assert.equal(
    await box.call('admin.vm.firewall.Get', 'spare-usb'),
    'action=accept dsthost=mail.example.org comment=Mail\n',
  );
  await assert.rejects(box.call('admin.vm.property.Set', 'spare-usb', 'dispid', '7'), { kind: 'EmptyReply' });
});

test('prefs sets whatever property qubesd lists, and warns of a key that is none', async () => {
  const sls = `
new: {qvm.vm: [{present: [{label: red}]}, {prefs: [{keyboard-layout: de++}, {colour: red}, {mem: 1}]}]}
nested: {qvm.prefs: [{name: new}, {shutdown_timeout: 90}, {set: [{stubdom_mem: 200}]}]}
`;
  const dry = (await apply(sls, 'test=True')).states;
  assert.deepEqual(Object.keys(dry[0].changes['qvm.prefs']['qvm.create']), ['keyboard_layout']);
  const { stderr } = await settle(sls);
  assert.deepEqual(stderr.match(/no argument '\w+'/g).sort(), ["no argument 'colour'", "no argument 'mem'"]);
  for (const [name, value] of Object.entries({ keyboard_layout: 'de++', shutdown_timeout: '90', stubdom_mem: '200' })) {
    assert.equal((await box.call('admin.vm.property.Get', 'new', name)).split(' ')[2], value);
  }
  box.write({ 'srv/salt/s.sls': 'new: {qvm.prefs: [{memroy: 1}, {bootmode: default}]}' });
  assert.deepEqual((await box.run('lint', 's')).all.match(/no argument '\w+'/g), ["no argument 'memroy'"]);
});

test('present says where a qube is not the declared one, unless prefs will see to it', async () => {
  const { states, stderr } = await settle(`
sys-net: {qvm.present: [{template: fedora-42}, {label: red}]}
sys-firewall: {qvm.vm: [{present: [{label: blue}]}, {prefs: [{label: blue}]}]}
`);
  assert.match(states[0].comment, /has the template debian-12, not fedora-42/);
  assert.deepEqual(stderr.match(/\S+ has the \w+/g), ['sys-net has the template']);
});

test('set keeps exactly these tags and services, and those of Qubes', async () => {
  const qube = (tags, services) =>
    `exact: {qvm.vm: [{present: [{label: red}]}, {tags: ${tags}}, {service: ${services}}]}`;
  await apply(qube('[add: [a, b]]', '[enable: [a, b, clocksync], disable: [c, d]]'));
  await settle(qube('[set: [b, e]]', '[set: [b, e], disable: [d]]'));
  const listed = async (kind) => (await box.call(`admin.vm.${kind}.List`, 'exact')).split('\n').sort().join(' ').trim();
  assert.equal(await listed('tag'), 'audiovm-dom0 b created-by-dom0 e guivm-dom0');
  assert.equal(await listed('feature'), 'service.b service.clocksync service.d service.e');
  await settle(qube('[set: []]', '[set: []]'));
  assert.deepEqual(
    [await listed('tag'), await listed('feature')],
    ['audiovm-dom0 created-by-dom0 guivm-dom0', 'service.clocksync'],
  );
});

test("Qubes' own Python modules hide no function and cause no warning", needs('namespaces', 'dpkg'), async () => {
  box.write({ 'srv/salt/s.sls': "v: {test.nop: [{name: \"{{ salt['pkg.version']('dpkg') }}\"}]}" });
  const run = await box.json('--targets=debian-12', 'state.apply', 's');
  assert.equal(run.stderr.match(/python/i), null);
  for (const target of ['local', 'debian-12']) assert.match(inRunOrder(run.value[target])[0].name, /^\d/);
  for (const command of ['lint', 'doctor']) assert.doesNotMatch((await box.run(command)).all, /\.py\b/);
});

test('run keeps all that the qube printed', needs('namespaces'), async () => {
  const { states } = await apply('debian-12: {qvm.run: [{cmd: seq 300000}, {flags: [pass-io, nogui]}]}');
  assert.equal(states[0].comment.split('\n').length, 300_001);
});

test('shutdown of all leaves preloaded disposables alone', async () => {
  await box.call('admin.vm.feature.Set', 'default-dvm', 'preload-dispvm-max', '1');
  const spare = await box.call('admin.vm.feature.Get', 'default-dvm', 'preload-dispvm');
  while ((await box.states())[spare] !== 'Paused') await sleep(20);
  await settle('dom0: {qvm.shutdown: [{flags: [all]}]}');
  const awake = Object.entries(await box.states()).filter(([, state]) => state !== 'Halted');
  assert.deepEqual(Object.fromEntries(awake), { dom0: 'Running', [spare]: 'Paused' });
});
