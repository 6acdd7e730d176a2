import assert from 'node:assert/strict';
import { test } from 'node:test';
import { itemOrigins } from '../../src/base/python/origin.ts';
import { repr } from '../../src/base/python/repr.ts';
import { sourceOf } from '../../src/base/source.ts';
import { dumpYaml } from '../../src/language/yaml/dump.ts';
import { MAX_YAML_DEPTH } from '../../src/language/yaml/input.ts';
import { loadYaml } from '../../src/language/yaml/load.ts';

const load = (text) => loadYaml(sourceOf(text, 'a.sls'));
const place = ({ line, column }) => `${line}:${column}`;

const ACCEPTED = [
  ['[0644, -0644, 089, 0x1F, 0b11, 1_000, 1:30, 0o7]', "[644, -420, '089', 31, 3, 1000, 90, '0o7']"],
  ['[1.0, 1e3, 1.0e+3, .5, -.5, -.inf]', "[1.0, '1e3', 1000.0, 0.5, '-.5', -inf]"],
  ['[y, n, yes, Off, ~, None, 2024-01-02]', "['y', 'n', True, False, None, 'None', '2024-01-02']"],
  ['18446744073709551616', '18446744073709551616'],
  ['a:\n  b: [1,\n2]', "{'a': {'b': [1, 2]}}"],
  ['a:\n  b: "x\ny"', "{'a': {'b': 'x y'}}"],
  ['a: "x"# comment', "{'a': 'x'}"],
  ['a: |\n  x', "{'a': 'x'}"],
  ['a: >+\n  x\n  y\n\n   z\n\n', "{'a': 'x y\\n\\n z\\n\\n'}"],
  ['a: "x\\\n\n  y"', "{'a': 'x\\ny'}"],
  ['a:\n- 1\n-\n- b: 2', "{'a': [1, None, {'b': 2}]}"],
  ['a: &a {x: 1, z: 2}\nb: {z: 3, <<: *a}', "{'a': {'x': 1, 'z': 2}, 'b': {'x': 1, 'z': 3}}"],
  ['[!!str 1, !!float 1, !!binary QQ==, !!int "7"]', "['1', 1.0, b'A', 7]"],
  ['\ufeffa: |\r\n  x\r\n  y\r\n', "{'a': 'x\\ny\\n'}"],
  ['%YAML 1.1\n---\na: 1\n...\n', "{'a': 1}"],
  ['# nothing\n', 'None'],
  ['a: one\n\n  two\nb: x#y\nc: x #y\n', "{'a': 'one\\ntwo', 'b': 'x#y', 'c': 'x'}"],
  ['- one\n two\n- salt://x\n- a:: b\n- .c:', "['one two', 'salt://x', {'a:': 'b'}, {'.c': None}]"],
  ['one\ntwo\n', "'one two'"],
  [
    'a:\n  - b: {"c": [1,\n2], "d": "x\ny"}\n    e: |\n      z\n  - [\n]',
    "{'a': [{'b': {'c': [1, 2], 'd': 'x y'}, 'e': 'z\\n'}, []]}",
  ],
  ['- a:\n  |-\n    x\n  b: 1', "[{'a': 'x', 'b': 1}]"],
  ['[-, a-, "b-]", -]', "['-', 'a-', 'b-]', '-']"],
  ['- &k a\n- *k: 1', "['a', {'a': 1}]"],
  ['a: |\n  x\n ', "{'a': 'x\\n'}"],
  ['a: |+\n  x\n  ', "{'a': 'x\\n'}"],
  ['a: |\n  x\n    ', "{'a': 'x\\n  '}"],
  ['{a: b c, d:e: f, g}', "{'a': 'b c', 'd:e': 'f', 'g': None}"],
];
for (const [text, expected] of ACCEPTED) {
  test(`reads ${JSON.stringify(text)}`, () => assert.equal(repr(load(text)), expected));
}

const REFUSED = [
  ['a: 1\nb: 2\na: 3', '3:1', /conflicting ID 'a'/],
  ['1: a\ntrue: b', '2:1', /conflicting ID 'True'/],
  ['a:\n\tb: 1', '2:1', /tab/],
  ['a: b: c', '1:5', /mapping values are not allowed/],
  ['a: 1\r\nb\r\nc: 2', '2:1', /expected ':'/],
  ['a:\n  - b\n  c: d', '3:3', /expected key or '-'/],
  ['a: [1, 2\n', '1:4', /never closed/],
  ['a: "b\n', '1:4', /never closed/],
  ['a: "\\d"', '1:5', /escape/],
  ['a: {{ b }}', '1:5', /unacceptable key/],
  ['a:\n  : b', '2:3', /expected key/],
  ['a: &b!c', '1:4', /name of an anchor/],
  ['a: - b', '1:4', /block sequence entries/],
  ['a: |\n  b\n\tc', '3:1', /tab/],
  ['a: [b,\n"c\n', '2:1', /never closed/],
  ['a: *b', '1:4', /undefined alias/],
  ['a: &a [*a]', '1:8', /inside its own anchor/],
  ['a: !!python/object:os.system x', '1:4', /python\/object/],
  ['a: @b', '1:4', /cannot start/],
  ['a: \x1b', '1:4', /U\+001B/],
  ['a: 1\n---\nb: 2', '2:1', /single document/],
];
for (const [text, where, message] of REFUSED) {
  test(`refuses ${JSON.stringify(text)} at ${where}`, () => {
    assert.throws(
      () => load(text),
      (error) => (assert.match(error.message, message), assert.equal(place(error.location), where), true),
    );
  });
}

test('keys and items know where they were written, in a CRLF file too', () => {
  for (const lineBreak of ['\n', '\r\n']) {
    const data = load(['a:', '  list:', '    - x', '    - [y, z]'].join(lineBreak));
    const list = data.get('a').get('list');
    assert.equal(place(data.get('a').originOf('list')), '2:3');
    assert.deepEqual(itemOrigins.get(list).map(place), ['3:7', '4:7']);
    assert.deepEqual(itemOrigins.get(list[1]).map(place), ['4:8', '4:11']);
  }
});

test('nesting stops at its limit, written out or through aliases', () => {
  const nested = (depth, inner = '') => '['.repeat(depth) + inner + ']'.repeat(depth);
  assert.ok(load(nested(MAX_YAML_DEPTH)));
  assert.throws(() => load('['.repeat(100_000)), /limit of 200 levels/);
  assert.throws(() => load('- '.repeat(100_000)), /limit of 200 levels/);
  assert.throws(() => load(`a: &a ${nested(150)}\nb: ${nested(150, '*a')}`), /limit of 200 levels/);
});

test('aliases that multiply stop at their limit', () => {
  const lines = Array.from({ length: 12 }, (_, i) => `k${i + 1}: &k${i + 1} [${Array(9).fill(`*k${i}`)}]`);
  assert.throws(() => load(['k0: &k0 x', ...lines].join('\n')), /aliases expand to more than the limit/);
});

test('an endless number is refused', () => {
  assert.throws(() => load(`1${':1'.repeat(100_000)}`), /more than 4300 digits/);
});

const DUMPED = [
  ['{b: [1, {c: []}], a: ~}', {}, 'a: null\nb:\n- 1\n- c: []\n'],
  ['{b: [1, 2], a: {c: d}}', { flow: null, sortKeys: false }, 'b: [1, 2]\na: {c: d}\n'],
  ['["1", "on", "", "a: b", "x\\ny", é]', { flow: true }, `['1', 'on', '', 'a: b', 'x\n\n    y', "\\xE9"]\n`],
  ['[1.0e+20, é]', { allowUnicode: true }, '- 1.0e+20\n- é\n'],
  ['a: one two three four', { width: 8 }, 'a: one two\n  three four\n'],
  ['{a: &x [1], b: *x}', {}, 'a: &id001\n- 1\nb: *id001\n'],
];
for (const [text, options, expected] of DUMPED) {
  test(`writes ${text} as PyYAML does`, () => assert.equal(dumpYaml(load(text), options), expected));
}
