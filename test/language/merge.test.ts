import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { merge, mergeAll, mergeInto } from '../../src/base/merge.ts';
import { PyDict } from '../../src/base/python/dict.ts';
import { itemOrigins } from '../../src/base/python/origin.ts';
import { repr } from '../../src/base/python/repr.ts';
import { sourceOf } from '../../src/base/source.ts';
import { dumpYaml } from '../../src/language/yaml/dump.ts';
import { loadYaml } from '../../src/language/yaml/load.ts';

const load = (text, file = 'a.sls') => loadYaml(sourceOf(text, file));

const STRATEGIES = [
  [{}, "{'a': {'x': 1, 'l': [2, 3], 'y': 2}, 'b': 1, 'c': 2}"],
  [{ mergeLists: true }, "{'a': {'x': 1, 'l': [1, 2, 3], 'y': 2}, 'b': 1, 'c': 2}"],
  [{ strategy: 'none', mergeLists: true }, "{'a': {'x': 1, 'l': [2, 3], 'y': 2}, 'b': 1, 'c': 2}"],
  [{ strategy: 'overwrite' }, "{'a': {'y': 2, 'l': [2, 3]}, 'b': 1, 'c': 2}"],
  [{ strategy: 'aggregate' }, "{'a': {'y': 2, 'l': [2, 3]}, 'b': 1, 'c': 2}"],
  [{ strategy: 'list' }, "{'a': [{'x': 1, 'l': [1, 2]}, {'y': 2, 'l': [2, 3]}], 'b': 1}"],
];
for (const [options, expected] of STRATEGIES) {
  test(`merges with ${JSON.stringify(options)}, and changes neither side`, () => {
    const sides = [load('{a: {x: 1, l: [1, 2]}, b: 1}'), load('{a: {y: 2, l: [2, 3]}, c: 2}')];
    const before = repr(sides);
    assert.equal(repr(merge(...sides, options)), expected);
    assert.equal(repr(sides), before);
  });
}

test('an origin lists the values that were replaced, oldest first', () => {
  const merged = [1, 2, 3].map((n) => load(`a: {port: ${n}}`, `${n}.sls`)).reduce((base, over) => merge(base, over));
  const { file, replaced } = merged.get('a').originOf('port');
  assert.equal(file, '3.sls');
  assert.deepEqual(
    replaced.map(({ value, origin }) => `${value} in ${origin.file}`),
    ['1 in 1.sls', '2 in 2.sls'],
  );
});

test('the items of joined lists keep their origins', () => {
  const joined = merge(load('l: [a]', '1.sls'), load('l: [a, b]', '2.sls'), { mergeLists: true }).get('l');
  assert.deepEqual(
    itemOrigins.get(joined).map(({ file, column }) => `${file}:${column}`),
    ['1.sls:5', '2.sls:8'],
  );
});

test('a joined list shares nothing with the list that it replaces, so YAML gets no anchors', () => {
  const base = load('{a: &x [{k: 1}], b: *x}');
  assert.doesNotMatch(dumpYaml(mergeInto(base, load('b: [2]'), true)), /&/);
});

test('merging many at once gives the values and origins of merging each into the last', () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 2 }, fc.nat(2), fc.array(tie('value'), { maxLength: 2 }), tie('dict')),
    dict: fc.dictionary(fc.constantFrom('a', 'b', 'c'), tie('value')),
  }));
  const described = (item) =>
    item instanceof PyDict
      ? [...item].map(([key, inner]) => [key, described(inner), placed(item.originOf(key))])
      : repr(item);
  const placed = ({ file, replaced = [] }) => [file, replaced.map((old) => `${repr(old.value)} in ${old.origin.file}`)];
  const property = fc.property(fc.array(value, { maxLength: 5 }), fc.boolean(), (values, mergeLists) => {
    const parts = () => values.map((top, i) => load(JSON.stringify({ top }), `${i}.sls`));
    const inTurn = parts().reduce((all, part) => mergeInto(all, part, mergeLists), new PyDict());
    assert.deepEqual(described(mergeAll(parts(), { mergeLists })), described(inTurn));
  });
  fc.assert(property, { seed: 3006, numRuns: 300 });
});

test('a joined list skips what is equal in Python, whatever the order of its keys', () => {
  const joined = merge(load('l: [{a: 1, b: 2}, 1]'), load("l: [{b: 2, a: 1.0}, true, '1', '1']"), { mergeLists: true });
  assert.equal(repr(joined.get('l')), "[{'a': 1, 'b': 2}, 1, '1', '1']");
});
