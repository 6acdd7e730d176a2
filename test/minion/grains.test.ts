import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toDict, toPlain } from '../../src/base/python/data.ts';
import { Settings } from '../../src/base/settings/settings.ts';
import { localHost } from '../../src/dom0/host/local-host.ts';
import { HostError, HostLostError } from '../../src/engine/host/host.ts';
import { collectGrains } from '../../src/minion/grains.ts';
import { lateGrainsOf } from '../../src/minion/grains/late.ts';
import { callerOf } from '../support/call.ts';

async function grainsOf(files, { settings = {}, failure = new HostError('missing', 'ENOENT') } = {}) {
  const below = (folder) => Object.keys(files).filter((path) => path.startsWith(`${folder}/`));
  const host = {
    facts: {
      hostname: 'work',
      kernel: { name: 'Linux', release: '6', version: '1' },
      machine: 'x86_64',
      cpus: 2,
      environment: {},
    },
    read: async (path) => (path in files ? Buffer.from(files[path]) : Promise.reject(failure)),
    stat: async (path) => (below(path).length > 0 ? {} : undefined),
    list: async (path) => below(path).map((file) => ({ name: file.slice(path.length + 1).split('/')[0] })),
    realpath: async (path) => path,
    which: async (program) => (`/bin/${program}` in files ? `/bin/${program}` : undefined),
    user: async () => undefined,
    group: async () => undefined,
  };
  return toPlain(await collectGrains(host, 'work', new Settings(toDict(settings))));
}

const pick = (grains, names) => names.split(' ').map((name) => grains[name]);

test('dom0 passes as Fedora, and finds its devices in sysfs', async () => {
  const grains = await grainsOf({
    '/etc/os-release': 'NAME="Qubes OS"\nID=qubes\nVERSION_ID=4.3\n',
    '/bin/lspci': '',
    '/proc/cmdline': 'ro rd.qubes.hide_all_usb a="b c"\n',
    '/sys/firmware/efi/vars': '',
    '/sys/bus/pci/devices/0000:00:14.0/class': '0x0c0330\n',
    '/sys/bus/pci/devices/0000:00:1f.4/class': '0x0c0500\n',
    '/sys/bus/pci/devices/0000:02:00.0/class': '0x028000\n',
  });
  assert.deepEqual(pick(grains, 'os os_family virtual osmajorrelease osarch boot_mode'), [
    'Fedora',
    'RedHat',
    'Qubes',
    4,
    'x86_64',
    'efi',
  ]);
  assert.deepEqual(pick(grains, 'pci_usb_devs pci_net_devs pci_audio_devs'), [['00:14.0'], ['02:00.0'], []]);
  assert.deepEqual(grains.kernelparams, [
    ['ro', null],
    ['rd.qubes.hide_all_usb', null],
    ['a', 'b c'],
  ]);
});

test('a derived system takes the family that it is like', async () => {
  const grains = await grainsOf({ '/usr/lib/os-release': "ID=pureos\nID_LIKE='debian'\nVERSION_CODENAME=crimson" });
  assert.deepEqual(pick(grains, 'os_family osarch oscodename osrelease'), ['Debian', 'amd64', 'crimson', '']);
});

test("a qube's grains file is data, and cannot change its id", async () => {
  const files = { '/etc/salt/grains': "id: vault\nrole: '{{ 1 + 1 }}'" };
  assert.deepEqual(pick(await grainsOf(files), 'id role'), ['work', '{{ 1 + 1 }}']);
  assert.deepEqual(pick(await grainsOf(files, { settings: { grains: { role: 'set' } } }), 'id role'), ['work', 'set']);
});

test('a lost host is not taken for one with no files', () =>
  assert.rejects(grainsOf({}, { failure: new HostLostError('gone') }), /gone/));

const PRINTED = {
  'lspci -vmm': `Slot:\t00:02.0\nClass:\tVGA compatible controller\nVendor:\tIntel Corporation\nDevice:\tIris Xe\n
Slot:\t00:14.0\nClass:\tUSB controller\nVendor:\tIntel Corporation\nDevice:\txHCI\n
Slot:\t01:00.0\nClass:\t3D controller\nVendor:\tAdvanced Micro Devices, Inc. [AMD/ATI]\nDevice:\tNavi 33\n`,
  'ip address show': `1: lo: <LOOPBACK,UP,LOWER_UP> mtu 65536
    link/loopback 00:00:00:00:00:00 brd 00:00:00:00:00:00
    inet 127.0.0.1/8 scope host lo
2: eth0@if3: <BROADCAST,MULTICAST,UP> mtu 1500
    link/ether 00:16:3e:5e:6c:00 brd ff:ff:ff:ff:ff:ff
    inet 10.137.0.5/32 scope global eth0
    inet6 fe80::1/64 scope link \n`,
  'ip -4 route show': 'default via 10.138.0.1 dev eth0 onlink\n',
};

/** Calls functions on a machine that prints the above, and notes the commands that its grains cost. */
async function machine(files) {
  const ran = [];
  const run = async (argv) => {
    const text = PRINTED[argv.join(' ')];
    ran.push(argv[0]);
    return { status: text ? 0 : 1, stdout: Buffer.from(text ?? ''), stderr: Buffer.alloc(0) };
  };
  const { call } = await callerOf(files, { lateGrains: lateGrainsOf({ ...localHost(), run }) });
  return { ran, value: async (...words) => (await call(...words)).value };
}

test('a costly grain is looked up once, and only when something reads it', async () => {
  const { ran, value } = await machine({
    'srv/salt/cheap.sls': "a-{{ grains.id }}-{{ grains['os'] }}-{{ salt['grains.get']('kernel') }}: test.nop",
    'srv/salt/gpu.jinja': "{% set vendors = grains['gpus'] | map(attribute='vendor') | join('-') %}",
    'srv/salt/gpu.sls': "{% from 'gpu.jinja' import vendors %}\n{{ vendors }}: test.nop",
  });
  await value('state.apply', 'cheap');
  assert.deepEqual(ran, []);
  assert.deepEqual(Object.keys(await value('state.show_sls', 'gpu')), ['intel-amd']);
  assert.equal(await value('grains.get', 'num_gpus'), 2);
  assert.deepEqual(ran, ['lspci']);
});

test('every way of reading a grain finds a costly one', async () => {
  const files = {
    'srv/salt/top.sls': "base: {'G@ip4_gw:10.138.*': [made]}",
    'srv/salt/made.sls': "{{ grains['hwaddr' ~ '_interfaces'].eth0 | replace(':', '') }}x: test.nop",
    'srv/salt/script.sls.ts': "export default ({ grains }) => ({ [`n${grains.num_gpus}`]: 'test.nop' });",
  };
  const fresh = async (...words) => (await machine(files)).value(...words);
  assert.deepEqual(await fresh('state.show_top'), { base: ['made'] });
  assert.deepEqual(Object.keys(await fresh('state.show_sls', 'made')), ['00163e5e6c00x']);
  assert.deepEqual(Object.keys(await fresh('state.show_sls', 'script')), ['n2']);
  assert.deepEqual(await fresh('config.get', 'ip_interfaces:eth0'), ['10.137.0.5', 'fe80::1']);
  assert.equal(await fresh('match.grain', 'gpus:model:Iris*'), true);
  assert.equal((await fresh('grains.items')).ip6_gw, false);
});

test("the user's own grain wins over a costly one", async () => {
  const { value } = await machine({ 'etc/salt/grains': 'gpus: none' });
  assert.deepEqual(await value('grains.item', 'gpus', 'num_gpus'), { gpus: 'none', num_gpus: 2 });
});
