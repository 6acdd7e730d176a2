import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { compilePattern, RE } from '../../src/base/python/regex.ts';
import { filePattern } from '../../src/modules/file/replace.ts';
import { askPython } from '../support/python.ts';

const RUNS = Number(process.env.REGEX_RUNS ?? 2000);
const oneOf = (...choices) => fc.constantFrom(...choices);
const joined = (...arbitraries) => fc.tuple(...arbitraries).map((texts) => texts.join(''));
const textOf = (unit, maxLength) => fc.string({ unit, maxLength });

const CHARACTERS = [...'aaabbb AB1\n_éÉ٣😀iİıſsKk\x1c'];
const CLASSES = String.raw`. \w \W \d \s \S [ab] [^a] [A-Z] [^\W\d] [é-ü] [\s\S] \x61 \1 \1 \2 (?P=n)`.split(' ');
const ANCHORS = String.raw`^ $ \A \Z \b \B`.split(' ');
const OPENINGS = '( ( ( ( (?: (?: (?P<n> (?= (?! (?<= (?<! (?> (?i: (?-i: (?s: (?(1) (?(n)'.split(' ');
const quantifier = fc.oneof(fc.constant(''), oneOf(...'* + ? *? +? ?? {2} {,2} {1,2}? {2,} {0}'.split(' ')));
const { pattern } = fc.letrec((tie) => ({
  pattern: fc.array(tie('sequence'), { minLength: 1, maxLength: 2 }).map((branches) => branches.join('|')),
  sequence: fc.array(tie('item'), { maxLength: 3 }).map((items) => items.join('')),
  item: fc.oneof(
    { maxDepth: 2 },
    joined(oneOf(...CHARACTERS, ...CLASSES), fc.oneof(quantifier, oneOf('', '*+', '?+'))),
    joined(oneOf(...'ab'), quantifier),
    oneOf(...ANCHORS),
    { weight: 2, arbitrary: joined(oneOf(...OPENINGS), tie('pattern'), oneOf(')'), quantifier) },
  ),
}));
const text = fc.oneof(textOf(oneOf(...'ab'), 6), textOf(oneOf(...CHARACTERS), 8)).filter((some) => some !== '');
const flags = oneOf(0, 0, RE.MULTILINE, RE.IGNORECASE, RE.DOTALL | RE.VERBOSE, RE.IGNORECASE | RE.ASCII);

function compare(program, cases, answer) {
  const expected = askPython(`import re\n${program}`, cases);
  assert.ok(expected.filter((result) => result !== null).length > cases.length / 10);
  const wrong = cases.flatMap((each, i) => {
    if (expected[i] === null) return [];
    const got = JSON.stringify(answer(...each));
    return got === JSON.stringify(expected[i])
      ? []
      : [`${JSON.stringify(each)}: ${got}, not ${JSON.stringify(expected[i])}`];
  });
  assert.deepEqual(wrong.sort((a, b) => a.length - b.length).slice(0, 12), [], `${wrong.length} differ`);
}

const ALL_WAYS = `
def answer(pattern, flags, text):
    compiled = re.compile(pattern, flags)
    groups = lambda match: match and [match[0], *match.groups()]
    found = [groups(match) for match in compiled.finditer(text)]
    return [groups(compiled.match(text)), groups(compiled.fullmatch(text)), found, compiled.sub(r'<\\g<0>>', text)]`;

function allWays(source, given, subject) {
  const compiled = compilePattern(source, given);
  const found = compiled.findAll(subject).map(({ groups }) => groups);
  const { text: replaced } = compiled.replace(subject, '<\\g<0>>');
  return [compiled.match(subject)?.groups, compiled.fullmatch(subject)?.groups, found, replaced];
}

test('patterns match, capture and replace as in python3', () => {
  const withGroup = joined(oneOf('', '(a)?', '(?P<n>a|b)*', '(?:(a)|(b))+'), pattern);
  compare(ALL_WAYS, fc.sample(fc.tuple(withGroup, flags, text), { seed: 3006, numRuns: RUNS }), allWays);
});

test('any text that python3 takes for a pattern means the same', () => {
  const noise = textOf(oneOf(...'ab0127-,^$.*+?|()[]{}\\# ', '(?:', '(?#', '[^', '\\b'), 7);
  const subject = textOf(oneOf(...'ab01-,[]{}\\# \b\0'), 6);
  compare(ALL_WAYS, fc.sample(fc.tuple(noise, flags, subject), { seed: 3006, numRuns: RUNS }), allWays);
});

test("a file's text is matched as bytes, as Salt does it", () => {
  compare(
    `def answer(pattern, text): return re.sub(pattern.encode(), '<é>'.encode(), text.encode(), flags=8).decode()`,
    fc.sample(fc.tuple(pattern, text), { seed: 3006, numRuns: RUNS / 4 }),
    (source, subject) => filePattern(source, 8).replace(subject, '<é>', 0).text,
  );
});

test("a file's characters are matched where bytes would cut one, or the pattern asks for Unicode", () => {
  assert.equal(filePattern('^.', 8).replace('éa', '-', 0).text, '-a');
  assert.equal(filePattern('\\u00e9', 8).replace('éa', '-', 0).text, '-a');
  assert.equal(filePattern('\\w+', ['UNICODE']).replace('éa', '-', 0).text, '-');
});

test('a repeated group can take a large file', () => {
  assert.equal(compilePattern('(?:a|(\\n))*').match('a\n'.repeat(100_000)).end, 200_000);
});

test('a flag in the middle holds for the whole pattern', () => {
  assert.ok(compilePattern('a(?i)b').match('AB'));
});
