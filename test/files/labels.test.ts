import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { temporaryFolder } from '../support/qctl.ts';
import { workbench } from './apply.ts';

test('attrs and selinux change only what differs, and nothing in a dry run', async () => {
  const bin = temporaryFolder();
  const log = `echo "\${0##*/} $*" >> ${bin}/log`;
  const standIns = {
    lsattr: 'echo -----a--e---- file',
    stat: 'echo system_u:object_r:etc_t:s0:c1',
    chattr: log,
    chcon: log,
    semanage: log,
  };
  for (const [name, script] of Object.entries(standIns))
    fs.writeFileSync(`${bin}/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  process.env.PATH = `${bin}:${process.env.PATH}`;
  const { out, apply } = workbench({ 'out/f': '' });
  const states = [
    ['file.managed', 'f', { attrs: 'a', selinux: { setype: 'etc_t', serange: 's0:c1' } }],
    ['file.managed', 'f', { attrs: 'i', selinux: { setype: 'bin_t' } }],
  ];
  const changes = [{}, { selinux: { Old: 'Type: etc_t', New: 'Type: bin_t' }, attrs: { old: 'ae', new: 'i' } }];
  assert.deepEqual(
    (await apply(states, 'test=True')).map((result) => result.changes),
    changes,
  );
  assert.equal(fs.existsSync(`${bin}/log`), false);
  assert.deepEqual(
    (await apply(states)).map((result) => result.changes),
    changes,
  );
  const [semanage, ...others] = fs.readFileSync(`${bin}/log`, 'utf8').trim().split('\n');
  assert.match(semanage, /^semanage fcontext --add -s system_u -t bin_t -r s0:c1 /);
  assert.deepEqual(others, [`chcon -t bin_t ${out('f')}`, `chattr +i -a ${out('f')}`]);
});
