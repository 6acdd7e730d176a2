import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { allChanges, verdicts, workbench } from './apply.ts';

test('dir_mode reaches a folder that holds only a link to a file', async () => {
  const { root, out, apply } = workbench({ 'srv/salt/home/.config/rc': 'x', 'out/home/other': '' });
  fs.symlinkSync('.config/rc', `${root}/srv/salt/home/.rc`);
  const states = [['file.recurse', 'home', { source: 'salt://home', keep_symlinks: true, dir_mode: '0710' }]];
  assert.deepEqual(verdicts(await apply(states)), [true]);
  assert.equal(fs.statSync(out('home')).mode & 0o777, 0o710);
  assert.equal(fs.readlinkSync(out('home/.rc')), '.config/rc');
  assert.deepEqual(allChanges(await apply(states)), []);
});
