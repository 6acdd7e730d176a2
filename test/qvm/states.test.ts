import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cloneQube } from '../../src/qubesd/create.ts';
import { findQube } from '../../src/qubesd/qubes.ts';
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
  const adjust = () => Promise.reject(new Error('the disk is full'));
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
