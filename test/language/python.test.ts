import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { fnmatch } from '../../src/base/python/fnmatch.ts';
import { dumpJson, loadJson } from '../../src/base/python/json.ts';
import { compilePattern, escapePattern, parseFlags, RE } from '../../src/base/python/regex.ts';
import { shellQuote, shellSplit } from '../../src/base/python/shlex.ts';
import { strftime } from '../../src/base/python/strftime.ts';
import { decodeText, encodeText } from '../../src/base/python/text.ts';
import { sourceOf } from '../../src/base/source.ts';

const check = (arbitrary, holds) => fc.assert(fc.property(arbitrary, holds), { seed: 3006, numRuns: 200 });

const SUBSTITUTIONS = [
  ['a$', '-', 'a\na\n', 'a\n-\n'],
  ['(?m)^.', '-', 'a\rb\nc', '-\rb\n-'],
  ['\\Aa|a\\Z', '-', 'aa\na', '-a\n-'],
  ['\\b\\w+\\b', '<\\g<0>>', 'café ٣', '<café> <٣>'],
  ['(?a)\\w+', '-', 'café', '-é'],
  ['(?x) a \\  b # comment', '-', 'a b', '-'],
  ['(?i:a)b', '-', 'Ab AB', '- AB'],
  ['(?P<k>\\w)=(?P=k)(x)?', '\\g<k>\\2\\n$&', 'a=a', 'a\n$&'],
  ['{a}|b{,2}c|[]x]|\\-', '.', '{a}bbc]-', '....'],
  ['[^\\W\\d]', '-', 'a1 ', '-1 '],
  ['(a)*+a|(?>b+)b', '-', 'aa bb', 'aa bb'],
  ['x*', '-', 'axb😀', '-a--b-😀-'],
  ['x*?', '-', 'x', '---'],
];

for (const [pattern, replacement, text, expected] of SUBSTITUTIONS) {
  test(`re.sub of ${pattern}`, () => assert.equal(compilePattern(pattern).replace(text, replacement).text, expected));
}

test('a bad pattern, replacement or flag says what is wrong', () => {
  const problems = {
    '(a': /missing \)/,
    'a)': /unbalanced/,
    '*a': /nothing to repeat/,
    '[b-a]': /range/,
    '\\e': /bad escape/,
  };
  for (const [pattern, message] of Object.entries(problems)) assert.throws(() => compilePattern(pattern), message);
  assert.throws(() => compilePattern('a').replace('', '\\1'), /invalid group reference 1/);
  assert.throws(() => parseFlags('MULTLINE'), { hint: "Did you mean 'MULTILINE'?" });
  assert.equal(parseFlags(['ignorecase', 8]), RE.IGNORECASE | RE.MULTILINE);
});

test('an escaped text matches itself', () =>
  check(
    fc.string({ unit: 'binary-ascii' }),
    (text) => compilePattern(escapePattern(text), RE.VERBOSE).fullmatch(text)?.end === text.length,
  ));

test('globs', () => {
  const matching = (glob) => ['sys-net', 'sys-usb', 'a/b', '[', ']'].filter((name) => fnmatch(name, glob));
  assert.deepEqual(['s*-[!a-m]e?', '*b', '[', '[]]', 'SYS*'].map(matching), [
    ['sys-net'],
    ['sys-usb', 'a/b'],
    ['['],
    [']'],
    [],
  ]);
});

test('shell words', () => {
  assert.deepEqual(shellSplit(`a\\ b "c\\"\\d"'' ''`), ['a b', 'c"\\d', '']);
  assert.throws(() => shellSplit('"a'), /No closing quotation/);
  check(fc.array(fc.string()), (words) => assert.deepEqual(shellSplit(words.map(shellQuote).join(' ')), words));
});

test('any bytes survive being text', () =>
  check(fc.uint8Array(), (bytes) => encodeText(decodeText(bytes)).equals(bytes)));

test('JSON keeps floats, big ints, the order of keys and their lines', () => {
  const data = loadJson(sourceOf('\ufeff{"2": 1.0,\r\n"1": [12345678901234567890, "é"]}', 'a.json'));
  assert.equal(dumpJson(data), '{"2": 1.0, "1": [12345678901234567890, "\\u00e9"]}');
  assert.equal(data.originOf('1').line, 2);
  assert.throws(
    () => loadJson(sourceOf('[1,\n]', 'a.json')),
    ({ location }) => location.line === 2,
  );
});

test('dates', () => {
  assert.equal(
    strftime(new Date(2021, 0, 1, 15, 4), '%c|%G-W%V|%j|%-I%p|%%'),
    'Fri Jan  1 15:04:00 2021|2020-W53|001|3PM|%',
  );
});
