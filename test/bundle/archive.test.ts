import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import fc from 'fast-check';
import { compress } from '../../src/build/compress.ts';
import { pack, unpack } from '../../src/bundle/archive.ts';
import { unitsOf } from '../../src/bundle/units.ts';
import { rehearse } from '../../src/cli/rehearsal.ts';
import { QCTL, temporaryFolder } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

test('any text comes back whole from a unit, which is ASCII and ends no comment', () => {
  const piece = fc.oneof(fc.constantFrom('*/', '\0', '\r\n'), fc.string({ unit: 'binary' }));
  const property = fc.property(fc.array(piece), (pieces) => {
    const unit = compress(pieces.join(''));
    const bytes = pack(Object.entries({ other: Buffer.from('x'), unit }));
    const archive = unpack((offset, length) => bytes.subarray(offset, offset + length));
    assert.equal(unitsOf(archive, createRequire(import.meta.url)).text('unit'), pieces.join(''));
    assert.ok(unit.every((byte) => byte < 128) && !unit.includes('*/'));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a code cache that is cut short, or is no cache at all, is passed over', async () => {
  const program = path.join(temporaryFolder(), 'qctl.js');
  fs.copyFileSync(QCTL, program);
  const cache = fs.readFileSync(QCTL.replace(/js$/, 'cache'));
  for (const bytes of [cache.subarray(0, 100_000), Buffer.from('garbage'), Buffer.alloc(0)]) {
    fs.writeFileSync(program.replace(/js$/, 'cache'), bytes);
    assert.match((await execa(program, ['--dom0-only', '-c', path.dirname(program), 'test.ping'])).stdout, /True/);
  }
});

test('qctl.js alone, with no cache beside it, configures a qube', async (t) => {
  const program = path.join(temporaryFolder(), 'qctl.js');
  fs.copyFileSync(QCTL, program);
  const files = { 'srv/salt/s.sls': `s: {test.nop: [name: "{{ 'é{}'.format(1) }}"]}` };
  const box = await sandbox(t, { fleet: { form: 'folders' }, files });
  const words = ['--sandbox', box.dir, '--out=json', '--skip-dom0', '--targets=sys-net', 'state.apply', 's'];
  const { stdout } = await execa(program, words);
  assert.equal(Object.values(JSON.parse(stdout)['sys-net'])[0].name, 'é1');
});

test("the code cache's rehearsal succeeds, and leaves nothing", async (t) => {
  const [before, folder] = [process.env.TMPDIR, temporaryFolder()];
  t.after(() => (before === undefined ? delete process.env.TMPDIR : (process.env.TMPDIR = before)));
  process.env.TMPDIR = folder;
  assert.deepEqual([await rehearse(), fs.readdirSync(folder)], [0, []]);
});
