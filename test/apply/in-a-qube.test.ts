import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { inRunOrder } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

const STATES = `
add:
  cmd.run:
    - name: |
        groupadd post && useradd -m -G post clerk
        echo 'echo Welcome; export DESK=front' > ~clerk/.profile
    - shell: /bin/bash
look:
  cmd.run:
    - name: echo $(id -Gn) $PWD $HOME $DESK
    - runas: clerk
    - shell: /bin/sh
`;

test('runas gives the groups, home and profile of a user made in the same run', needs('namespaces'), async (t) => {
  const box = await sandbox(t, { fleet: { qubes: { work: { running: true } } }, files: { 'srv/salt/s.sls': STATES } });
  const { value, all } = await box.json('--isolation=jail', '--targets=work', 'state.apply', 's');
  for (const target of ['local', 'work']) {
    assert.equal(inRunOrder(value[target])[1].changes.stdout, 'clerk post /home/clerk /home/clerk front', all);
  }
});
