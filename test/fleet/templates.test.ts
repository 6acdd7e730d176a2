import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { sandbox } from '../support/sandbox.ts';

const PROGRAM = '/usr/bin/qctl-test-greeter';

const REPOSITORY = String.raw`set -e
rm -rf /etc/apt/sources.list.d/* /var/lib/apt/lists/*; find /etc/apt/apt.conf.d -type f -delete
: > /var/lib/dpkg/status
mkdir -p /opt/repo /tmp/deb/DEBIAN /tmp/deb/usr/bin; cd /opt/repo
printf '#!/bin/sh\necho hello\n' > /tmp/deb${PROGRAM}; chmod 755 /tmp/deb${PROGRAM}
printf 'Package: greeter\nVersion: 1\nArchitecture: all\nMaintainer: a <a@b>\nDescription: x\n' | tee Packages > /tmp/deb/DEBIAN/control
dpkg-deb -Znone -b /tmp/deb greeter.deb
printf 'Filename: ./greeter.deb\nSize: %s\nSHA256: %.64s\n' $(stat -c %s greeter.deb) "$(sha256sum greeter.deb)" >> Packages
echo 'deb [trusted=yes] file:/opt/repo ./' > /etc/apt/sources.list
`;

test('a top that matches the pillar puts a package in every template', needs('namespaces', 'apt-get'), async (t) => {
  const box = await sandbox(t, {
    fleet: { qubes: { work: { label: 'blue' } } },
    files: {
      'srv/salt/greeter.top': "base:\n  'qubes:type:template':\n    - match: pillar\n    - greeter\n",
      'srv/salt/greeter.sls': 'greeter:\n  pkg.installed\n',
    },
  });
  const made = await box.sh('debian-12', REPOSITORY);
  assert.equal(made.exitCode, 0, made.all);
  await box.run('top.enable', 'greeter');
  const startsBefore = box.started().length;

  const first = await box.json('--all', 'state.apply');
  assert.equal(first.exitCode, 0, first.all);
  assert.deepEqual(Object.values(first.value['debian-12'])[0].changes, { greeter: { old: '', new: '1' } });
  assert.match(first.stderr, /^work: SKIP/m);
  const started = box.started().slice(startsBefore);
  assert.deepEqual(
    started.filter((qube) => !qube.startsWith('disp-')),
    ['debian-12'],
  );
  assert.equal((await box.states())['debian-12'], 'Halted');

  assert.equal((await box.exec('work', [PROGRAM])).stdout, 'hello');
  assert.equal(fs.existsSync(PROGRAM), false);
  assert.match((await box.run('--all', 'state.apply')).stdout, /^debian-12: OK \(1 state, 0 changed\)$/m);
});
