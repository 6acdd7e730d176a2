import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import { QCTL, temporaryFolder, writeFiles } from '../support/qctl.ts';

async function runsTheMainJob(program) {
  const folder = temporaryFolder();
  const box = path.join(folder, 'box');
  const qctl = (...args) => execa(program, args, { cwd: folder });
  await qctl('sandbox', 'create', box);
  try {
    writeFiles(box, { 'srv/salt/note.sls': '/home/user/note:\n  file.managed:\n    - contents: hello\n' });
    assert.match(
      (await qctl('--sandbox', box, '--skip-dom0', '--targets=default-dvm', 'state.apply', 'note')).stdout,
      /^default-dvm: OK/,
    );
  } finally {
    await qctl('sandbox', 'destroy', box);
  }
}

test('dist/qctl.js needs nothing beside it', async () => {
  const copy = path.join(temporaryFolder(), 'qctl.js');
  fs.copyFileSync(QCTL, copy);
  await runsTheMainJob(copy);
});
