import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { QctlError } from '../../src/base/diagnostics/diagnostic.ts';
import { equals } from '../../src/base/python/compare.ts';
import { PyDict } from '../../src/base/python/dict.ts';
import { repr } from '../../src/base/python/repr.ts';
import { PyFloat } from '../../src/base/python/value.ts';
import { sourceOf } from '../../src/base/source.ts';
import { dumpYaml } from '../../src/language/yaml/dump.ts';
import { loadYaml } from '../../src/language/yaml/load.ts';

const check = (numRuns, ...property) => fc.assert(fc.property(...property), { seed: 3006, numRuns });
const load = (text) => loadYaml(sourceOf(text, 'a.sls'));

const PIECES = [...'ab01 \n\t:-?,[]{}"\'#|>&*!%\\~.é', ': ', '- ', '\n  ', '<<', '---', '&a ', '*a', 'yes', '🙂'];
const text = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 30 });
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(null)),
    fc.double({ noNaN: true }).map((number) => new PyFloat(number)),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.array(fc.tuple(text, tie('value')), { maxLength: 4 }).map((entries) => new PyDict(entries)),
  ),
}));
const style = fc.record({
  flow: fc.constantFrom(true, false, null),
  indent: fc.integer({ min: 2, max: 5 }),
  width: fc.constantFrom(20, 80, -1),
  allowUnicode: fc.boolean(),
});

function outcome(yaml) {
  try {
    return repr(load(yaml));
  } catch (error) {
    assert.ok(error instanceof QctlError, error);
    const { line, column } = error.location;
    assert.ok(line >= 1 && line <= yaml.split('\n').length && column >= 1);
    return `${error.message} on line ${line}`;
  }
}

test('whatever is written reads back the same, in every style', () => {
  check(600, value, style, (data, options) => equals(load(dumpYaml(data, options)), data));
});

test('any text gives a value or an error with its place, and the same with CRLF and a byte order mark', () => {
  check(2000, text, (yaml) => assert.equal(outcome(`\ufeff${yaml.replaceAll('\n', '\r\n')}`), outcome(yaml)));
});

test('JSON means the same as YAML, however it is indented', () => {
  const plain = fc.dictionary(text, fc.array(fc.oneof(text, fc.integer(), fc.constant(null))));
  check(200, plain, fc.nat(4), (data, indent) => {
    const read = load(`a:\n  b: ${JSON.stringify(data, null, indent)}`);
    assert.deepEqual([...read.get('a').get('b')], Object.entries(data));
  });
});

test('the origin of each key points at that key', () => {
  const keys = fc.uniqueArray(fc.stringMatching(/^k[a-z]{1,6}$/), { minLength: 1 });
  check(200, keys, value, style, (names, data, options) => {
    const read = load(dumpYaml(new PyDict(names.map((name) => [name, data])), options));
    for (const name of names) {
      const { sourceLine, column } = read.originOf(name);
      assert.ok(sourceLine.startsWith(`${name}:`, column - 1));
    }
  });
});
