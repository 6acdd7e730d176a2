import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { PROJECT } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

/** Breaks something that qctl relies on, as a bug of its own would. */
const FAULT = `export default () => {
  performance.now = undefined;
  return { a: 'test.nop' };
};`;

test("a bug's stack names lines of src, in dom0 and in a worker", async (t) => {
  const box = await sandbox(t, { fleet: { form: 'folders' }, files: { 'srv/salt/s.sls.ts': FAULT } });
  for (const flags of [[], ['--skip-dom0', '--targets=sys-net']]) {
    const { all } = await box.run('state.apply', 's', '-l', 'debug', ...flags);
    const [, file, line] = /\n +at .*\b(src\/[\w/-]+\.ts):(\d+)/.exec(all) ?? assert.fail(all);
    assert.match(fs.readFileSync(`${PROJECT}/${file}`, 'utf8').split('\n')[line - 1], /performance\.now/);
  }
});
