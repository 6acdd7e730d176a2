import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { tree } from '../support/qctl.ts';

test('temp.file and temp.dir make private entries, which last only where a parent is named', async () => {
  const { root, json } = tree();
  const { value: kept } = await json('temp.file', 'suffix=.conf', `parent=${root}/out`);
  assert.match(kept, /\/out\/tmp\w+\.conf$/);
  assert.equal(fs.statSync(kept).mode & 0o777, 0o600);
  const { value: gone, exitCode } = await json('temp.dir');
  assert.equal(exitCode, 0);
  assert.equal(fs.existsSync(gone), false);
});
