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
        echo 'echo Welcome; export PREVIEW=front' > ~clerk/.profile
    - shell: /bin/bash
look:
  cmd.run:
    - name: echo $(id -Gn) $PWD $HOME $PREVIEW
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

test('a running qube whose pillar does not render gets no state, and no disposable starts', async (t) => {
  const files = {
    'srv/salt/s.sls': '/home/user/made: {file.managed: [contents: x]}',
    'srv/user_pillar/top.sls': 'user: {work: [broken]}',
    'srv/user_pillar/broken.sls': '{{ nothing.here }}',
  };
  const box = await sandbox(t, { fleet: { form: 'folders', qubes: { work: { running: true } } }, files });
  const started = box.started();
  const { stdout, exitCode } = await box.run('--skip-dom0', '--targets=work', 'state.apply', 's');
  assert.match(stdout, /^work: ERROR \(pillar user:broken.sls did not render\)/);
  assert.deepEqual([exitCode, box.started()], [1, started]);
  assert.equal(
    (
      await box.json(
        '--skip-dom0',
        '--targets=work',
        '--pillar-root=/srv/pillar',
        'file.file_exists',
        '/home/user/made',
      )
    ).value.work,
    false,
  );
});
