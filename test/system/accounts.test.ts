import assert from 'node:assert/strict';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { machine } from './machine.ts';

test('users, groups and their keys come, change and go', needs('namespaces'), async (t) => {
  const programs = { chpasswd: 'echo "$*" >> /srv/calls; exec /usr/sbin/chpasswd "$@"' };
  const files = { 'srv/salt/keys': '\uFEFF# ours\r\nfrom="a, b" ssh-ed25519 QkJC two words\r\n' };
  const { converge, sh, call, refuses } = await machine(t, { programs, files });
  const ann = { name: 'ann', uid: 4100, password: 'hunter2', hash_password: true };
  const made = await converge({
    crew: ['group.present', { gid: 4200 }],
    ann: ['user.present', { ...ann, groups: ['crew'], fullname: 'Ann Ø', maxdays: 30 }],
    QUFB: ['ssh_auth.present', { user: 'ann', enc: 'ed25519', comment: 'one', options: ['no-pty'] }],
    more: ['ssh_auth.present', { user: 'ann', source: 'salt://keys' }],
  });
  assert.deepEqual(made.crew, { name: 'crew', passwd: 'x', gid: 4200, members: [] });
  assert.deepEqual(made.ann, { ...(await call('user.info', 'ann')), password: 'XXX-REDACTED-XXX', maxdays: 30 });
  assert.deepEqual([made.ann.groups, made.ann.fullname, made.QUFB], [['ann', 'crew'], 'Ann Ø', { QUFB: 'New' }]);
  assert.equal(
    await sh('cd ~ann/.ssh; stat -c "%U %a" . *; cat authorized_keys /srv/calls'),
    'ann 700\nann 600\nno-pty ssh-ed25519 QUFB one\nfrom="a, b" ssh-ed25519 QkJC two words\n--encrypted',
  );
  assert.deepEqual(
    await converge({
      ann: ['user.present', { ...ann, groups: [], shell: '/bin/false', password_lock: true }],
      crew: ['group.present', { addusers: ['root'] }],
      QUFB: ['ssh_auth.absent', { user: 'ann' }],
    }),
    {
      ann: { groups: ['ann'], shell: '/bin/false', passwd: 'XXX-REDACTED-XXX' },
      crew: { Final: 'All changes applied successfully' },
      QUFB: { QUFB: 'Removed' },
    },
  );
  await refuses({
    ann: ['user.present', { uid: 4101 }, /allow_uid_change/],
    bob: ['user.present', { groups: ['nowhere'] }, /not present: nowhere/],
    cat: ['user.present', { password: 'x\nroot:y' }, /not a hash/],
    other: ['group.present', { gid: 4200 }, /taken by group crew/],
    crew: ['group.present', { addusers: ['nobody-at-all'] }, /does not exist/],
    'not*a*key': ['ssh_auth.present', { user: 'ann' }, /Invalid public ssh key/],
  });
  assert.deepEqual(await converge({ ann: ['user.absent', { purge: true }], crew: ['group.absent'] }), {
    ann: { ann: 'removed', 'ann group': 'removed' },
    crew: { crew: '' },
  });
  assert.deepEqual(await call('group.info', 'crew'), {});
});
