import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sandbox } from '../support/sandbox.ts';

const FILE = '/etc/qubes/policy.d/30-t.policy';
const RULES = `t.Who * @tag:client @default allow target=vault user=root
t.Who * work @anyvm ask
t.Dom0 * work dom0 allow
`;
const qubes = { work: { tags: ['client'], properties: { netvm: '' } }, vault: { properties: { netvm: '' } } };
const managed = (name, contents) => ({
  [name]: { 'file.managed': [{ contents }, { mode: '0755' }, { makedirs: true }] },
});
const SERVICE = '#!/bin/sh\necho "$QREXEC_REMOTE_DOMAIN $1 $(cat)"\nexit 7\n';

test('qubes call each other under the policy, and explain and doctor read it', async (t) => {
  const files = {
    'srv/salt/p.sls': JSON.stringify({ ...managed(FILE, RULES), ...managed('/etc/qubes-rpc/t.Dom0', SERVICE) }),
  };
  const box = await sandbox(t, { fleet: { qubes }, files });
  assert.equal((await box.run('state.apply', 'p')).exitCode, 0);
  const install = 'mkdir -p "$1" && cat > "$1/t.Who" && chmod +x "$1/t.Who"';
  await box.exec('vault', ['sh', '-c', install, 'sh', '/usr/local/etc/qubes-rpc'], { input: SERVICE });

  const asUser = box.form === 'namespaces' ? 'runuser -u user --' : '';
  const calls = ['@default t.Who+key', 'vault t.Who', 'vault t.Other', 'dom0 t.Dom0+x'];
  const { stdout, stderr } = await box.sh(
    'work',
    calls.map((call) => `echo hi | ${asUser} qrexec-client-vm ${call}; echo $?`).join('\n'),
  );
  assert.deepEqual(stdout.split('\n'), ['work key hi', '7', '126', '126', 'work x hi', '7'], stderr);
  assert.match(stderr, /^Request refused: the policy would ask.*\nRequest refused$/);
  assert.deepEqual(box.started(), ['vault', 'work', 'vault']);

  const { value } = await box.json('explain', 'policy', 't.Who+key', 'work', '@default');
  assert.deepEqual(value[0].decision, { action: 'allow', target: 'vault', file: FILE, line: 1, user: 'root' });

  await box.exec('dom0', ['tee', '-a', FILE], { input: 't.Who * work vault alow\n' });
  const [linted, doctor] = await Promise.all([
    box.run('lint', '--targets=dom0'),
    box.run('doctor', '--isolation=jail'),
  ]);
  for (const { exitCode, stdout } of [linted, doctor]) {
    assert.equal(exitCode, 1);
    assert.match(stdout, /30-t\.policy:4.* 'alow' is not an action/);
  }
});
