import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { sandbox } from '../support/sandbox.ts';

/** Each line is a command, then what it prints and its exit status where that is not 0. */
async function play(box, session) {
  const script = session.map(([command]) => `{ ${command}; } 2>/dev/null || echo "exit $?"; echo ===`).join('\n');
  const printed = (await box.sh('dom0', script)).stdout.split('===');
  assert.deepEqual(
    session.map(([command], index) => [command, printed[index].trim()]),
    session.map(([command, expected = '']) => [command, expected]),
  );
}

test("dom0's commands read and change the fleet", async (t) => {
  await play(await sandbox(t, { fleet: { form: 'folders', memory: 8000 } }), [
    ['qubes-prefs default-template', 'debian-12'],
    ['qvm-template install --quiet fedora-43'],
    ['qvm-template install nothing-known', 'exit 1'],
    ['qvm-create -l blue --template=fedora-43 --property memory=600 work'],
    ['qvm-prefs -- work netvm none && qvm-prefs work netvm'],
    ['qvm-tags work add office && qvm-ls --no-spinner --raw-data -O name,memory --tags office', 'work|600'],
    ['qvm-service -e work cups && qvm-features work service.cups', '1'],
    ['qvm-check --quiet work absent', 'exit 3'],
    ['qvm-volume extend work:private 10Gi && qvm-volume info work:private size', '10737418240'],
    [
      'qvm-firewall work add --before 0 drop 192.0.2.1 && qvm-firewall --raw work',
      'action=drop dst4=192.0.2.1/32\naction=accept',
    ],
    ['qvm-pci attach --persistent work dom0:00_14.0 && qvm-prefs work virt_mode', 'hvm'],
    ['echo a.desktop | qvm-appmenus --set-whitelist=- --update work && qvm-features work menu-items', 'a.desktop'],
    [
      'qvm-start default-dvm && qvm-shutdown --wait sys-firewall default-dvm && qvm-ls --raw-list --running',
      'dom0\nsys-net',
    ],
    ['qvm-remove -f work && qvm-check work', 'exit 1'],
    ['qvm-ls --disk', 'exit 2'],
    ['qvm-run sys-net true', 'exit 1'],
    ['xl info total_memory', '8000'],
  ]);
});

test('qvm-run starts the qube, and passes on streams and status', needs('namespaces'), async (t) => {
  await play(await sandbox(t), [
    ["echo in | qvm-run --pass-io sys-net 'id -un; cat; exit 4'", 'user\nin\nexit 4'],
    ["qvm-run -p -u root --no-gui -- sys-net printf '%s,' 'a b' c", 'a b,c,'],
    ["qvm-run --localcmd 'cat >/run/got' sys-net 'echo piped' && cat /run/got", 'piped'],
    [
      'qvm-run -p --dispvm=default-mgmt-dvm qubesdb-read /qubes-vm-persistence; qvm-ls --raw-list --class DispVM',
      'none',
    ],
    ['qvm-run -p --dispvm -- qubesdb-read /qubes-base-template', 'default-dvm'],
    ["qvm-run default-mgmt-dvm 'touch mine' && qvm-shutdown --wait default-mgmt-dvm"],
    ['qvm-clone --class StandaloneVM default-mgmt-dvm alone && qvm-features alone qrexec 1'],
    ['qvm-run -p alone ls mine', 'mine'],
    ['qvm-sync-appmenus sys-net'],
    ["echo in | runuser -u user -- qvm-run -p sys-net 'cat; exit 3'", 'in\nexit 3'],
    ['qubes-vm-update --no-progress --targets=absent', 'exit 2'],
  ]);
});

test("dom0's grains and lspci show the fleet's devices, and not this machine's", needs('namespaces'), async (t) => {
  const devices = [{ port: '07_00.1', id: '0x10ec:0x8168::p020000' }];
  const box = await sandbox(t, { fleet: { devices } });
  assert.deepEqual((await box.json('grains.item', 'pci_net_devs', 'pci_usb_devs')).value.local, {
    pci_net_devs: ['07:00.1'],
    pci_usb_devs: [],
  });
  await play(box, [['lspci -n', '07:00.1 0200: 10ec:8168']]);
});

test('dom0 and qubes have what trees take for granted on Qubes', needs('namespaces'), async (t) => {
  await play(await sandbox(t), [
    ['sudo -u user id -un && sudo A=b printenv A', 'user\nb'],
    ['test -f /etc/qubes/policy.d/include/admin-local-rwx'],
    ['qvm-prefs sys-net kernel pvgrub2-pvh'],
    ['qvm-prefs sys-net kernel absent', 'exit 1'],
    ["qvm-run -p sys-net 'test -x /rw/config/rc.local -a -d /usr/lib/qubes-bind-dirs.d'"],
  ]);
});

test('qubes-dom0-update goes to apt where dnf has no repositories', needs('namespaces'), async (t) => {
  const standIn = (name) => `rm -f /usr/bin/${name}; printf '#!/bin/sh\\necho ${name} "$@"' > /usr/bin/${name}`;
  await play(await sandbox(t), [
    [`${standIn('dnf')}; ${standIn('apt-get')}; chmod +x /usr/bin/dnf /usr/bin/apt-get; rm -rf /etc/yum.repos.d`],
    ['qubes-dom0-update -y qa | tail -1', 'apt-get install -y qa'],
    ['mkdir /etc/yum.repos.d; qubes-dom0-update -y qa', 'dnf install --assumeyes qa'],
    ["printf '\\nsetpriv --dump' >> /usr/bin/dnf; qubes-dom0-update | grep -Eo 'net_(admin|raw)' | sort -u", 'net_raw'],
  ]);
});
