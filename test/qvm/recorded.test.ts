import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { test } from 'node:test';
import { Devices } from '../../src/qubesd/devices.ts';
import { getFeatures, getTags } from '../../src/qubesd/features.ts';
import { getRules } from '../../src/qubesd/firewall.ts';
import { getProperties } from '../../src/qubesd/properties.ts';
import { findQube } from '../../src/qubesd/qubes.ts';
import { PROJECT } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

const CASES = JSON.parse(fs.readFileSync(path.join(PROJECT, 'test/recordings/qvm-states.recorded.json'), 'utf8'));

/** Where Qubes' own states are at fault, what is right instead. */
const CORRECTED = {
  'no label': { result: false },
  'devices detach': { result: true, effect: { pci: null }, changes: undefined },
  'shutdown of a paused qube': { result: true, effect: { state: 'Halted' } },
  firewall: {
    changes: {
      'qvm.firewall': {
        old: 'action=accept',
        new: 'action=accept specialtarget=dns\naction=accept dst4=192.0.2.7/32 proto=tcp dstports=443-443\naction=drop',
      },
    },
  },
  'keys that prefs does not know': {
    effect: { 'property:shutdown_timeout': '90', 'property:vcpus': '1' },
    changes: { 'qvm.create': { vcpus: { old: '*default*', new: 1 }, shutdown_timeout: { old: '*default*', new: 90 } } },
  },
  'none with a hyphenated key': { changes: { 'qvm.create': { default_dispvm: { old: '*default*', new: null } } } },
};
const UNRECORDED_PROPERTIES = ['name', 'qid', 'uuid'];

/** A recorded assignment, less what qubesd only echoes. */
const device = (line) => [line.split(' ')[0], ...(line.match(/ _\S+/g) ?? [])].join('');

async function snapshot(admin, name) {
  const qube = await findQube(admin, name);
  if (!qube) return null;
  const properties = [...(await getProperties(admin, name))].filter(
    ([key, { inherited }]) => !inherited && !UNRECORDED_PROPERTIES.includes(key),
  );
  const pci = (await Devices.of(admin, name, 'pci')).assigned.map(
    ({ port, deviceId, options }) =>
      `dom0+${port}:${deviceId}${[...options].map(([key, value]) => ` _${key}='${value}'`).join('')}`,
  );
  return {
    class: qube.klass,
    state: qube.state,
    ...Object.fromEntries(properties.map(([key, { value }]) => [`property:${key}`, value])),
    ...Object.fromEntries([...(await getFeatures(admin, name))].map(([key, value]) => [`feature:${key}`, value])),
    tags: await getTags(admin, name),
    firewall: await getRules(admin, name),
    ...(pci.length > 0 && { pci }),
  };
}

function effectOf(before, after) {
  if (!before || !after) return before ? { removed: true } : after ? { created: after } : {};
  const keys = Object.keys({ ...before, ...after }).filter((key) => !isDeepStrictEqual(before[key], after[key]));
  return Object.fromEntries(keys.map((key) => [key, after[key] ?? null]));
}

async function setUp({ call }, name, before) {
  if (name === 'debian-13') return;
  await call('admin.vm.Create.AppVM', 'dom0', 'debian-13', `name=${name} label=red`);
  for (const [key, value] of Object.entries(before)) {
    const [kind, setting] = key.split(':');
    if (setting) await call(`admin.vm.${kind}.Set`, name, setting, value);
  }
  if (before.tags.includes('old')) await call('admin.vm.tag.Set', name, 'old');
  if (before.pci) await call('admin.vm.device.pci.Assign', name, 'dom0+00_1f.6+_', "mode='required'");
  if (before.state !== 'Halted') await call('admin.vm.Start', name);
  if (before.state === 'Paused') await call('admin.vm.Pause', name);
}

test('the qvm states have the effects that were recorded from Qubes', async (t) => {
  const box = await sandbox(t);
  // A sandbox of plain folders runs no command in a qube.
  const cases = CASES.filter(({ state }) => state !== 'qvm.run' || box.form === 'namespaces');
  await box.call('admin.vm.Create.TemplateVM', 'dom0', '', 'name=debian-13 label=black');
  for (const [feature, value] of [
    ['qrexec', '1'],
    ['os', 'Linux'],
    ['os-distribution', 'debian'],
  ]) {
    await box.call('admin.vm.feature.Set', 'debian-13', feature, value);
  }
  const token = await box.call('admin.vm.volume.CloneFrom', 'debian-12', 'root');
  await box.call('admin.vm.volume.CloneTo', 'debian-13', 'root', token);
  await box.call('admin.property.Set', 'dom0', 'default_template', 'debian-13');
  for (const { name, before } of cases) if (before) await setUp(box, name, before);
  box.write({
    'srv/salt/cases.sls': JSON.stringify(
      Object.fromEntries(cases.map(({ name, state, args }) => [name, { [state]: args }])),
    ).replaceAll('}}', '} }'),
  });

  async function apply(...args) {
    const snapshots = () => Promise.all(cases.map(({ name }) => snapshot(box.admin, name)));
    const before = await snapshots();
    const results = Object.values((await box.json('state.apply', 'cases', ...args)).value.local);
    const after = await snapshots();
    return cases.map(({ name }, i) => ({
      ...results.find(({ __id__ }) => __id__ === name),
      effect: effectOf(before[i], after[i]),
    }));
  }
  const [dry, first, second] = [await apply('test=True'), await apply(), await apply()];

  for (const [i, { note, state, first: recorded }] of cases.entries()) {
    await t.test(note, () => {
      const want = { ...recorded, ...CORRECTED[note] };
      const pci = want.effect.pci && { pci: want.effect.pci.map(device) };
      assert.equal(first[i].result, want.result, first[i].comment);
      assert.deepEqual(first[i].effect, { ...want.effect, ...pci });
      if (want.effect.created || want.effect.removed) {
        const { 'qvm.present': created, ...others } = first[i].changes;
        assert.notDeepEqual(created ?? others, {});
        if (state === 'qvm.vm') assert.deepEqual(others, want.changes);
      } else if (want.changes) assert.deepEqual(first[i].changes, want.changes);

      assert.deepEqual(dry[i].effect, {}, 'a dry run writes nothing');
      const acts = Object.keys(want.effect).length > 0 || state === 'qvm.run';
      assert.equal(dry[i].result, acts ? null : want.result, dry[i].comment);
      assert.deepEqual([second[i].result, second[i].changes, second[i].effect], [want.result, {}, {}]);
    });
  }
});
