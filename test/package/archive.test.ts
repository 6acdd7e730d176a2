import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { textOf, toUnit } from '../../src/bundle/archive.ts';
import { sandbox } from '../support/sandbox.ts';

test('a unit ends no comment, and gives back any text', () => {
  const texts = fc.array(fc.constantFrom('*', '/', '\x01', 'a')).map((letters) => letters.join(''));
  const holds = (text) => {
    const unit = toUnit(text);
    assert.ok(!unit.includes('*/'));
    assert.equal(textOf(new Map([['unit', unit]]), 'unit'), text);
  };
  fc.assert(fc.property(texts, holds), { seed: 1, numRuns: 500 });
});

test("a qube's worker gets its code intact", async (t) => {
  // Formatting uses a regular expression that ends in a star and a slash.
  const files = { 'srv/salt/s.sls': `s: {test.nop: [name: "{{ 'a{}'.format(1) }}"]}` };
  const box = await sandbox(t, { fleet: { form: 'folders' }, files });
  const { value } = await box.json('--skip-dom0', '--targets=sys-net', 'state.apply', 's');
  assert.equal(Object.values(value['sys-net'])[0].name, 'a1');
});
