import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { execa } from 'execa';
import fc from 'fast-check';
import { pack, textOf, toUnit, unpack } from '../../src/bundle/archive.ts';
import { QCTL, temporaryFolder } from '../support/qctl.ts';

test('any text comes back whole from a unit, which is ASCII and ends no comment', () => {
  const piece = fc.oneof(fc.constantFrom('*/', '*', '/', '\x01', '\x01002f', '\r\n'), fc.string({ unit: 'binary' }));
  const property = fc.property(fc.array(piece), (pieces) => {
    const unit = toUnit(pieces.join(''));
    const bytes = pack([
      ['other', Buffer.from('x')],
      ['unit', unit],
    ]);
    assert.equal(
      textOf(
        unpack((offset, length) => bytes.subarray(offset, offset + length)),
        'unit',
      ),
      pieces.join(''),
    );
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
