import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toDict, toPlain } from '../../src/base/python/data.ts';
import { Settings } from '../../src/base/settings/settings.ts';
import { HostError, HostLostError } from '../../src/engine/host/host.ts';
import { collectGrains } from '../../src/minion/grains.ts';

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
