import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { temporaryFolder } from '../support/qctl.ts';
import { runStates } from '../support/run-states.ts';

const folder = temporaryFolder();
let count = 0;

/** What the states, each given by its arguments, make of a file. A second run must change nothing. */
async function edited(fn, before, ...states) {
  const [name, [module, fun]] = [`${folder}/${count++}`, fn.split('.')];
  fs.writeFileSync(name, before);
  const yaml = states.map((args, index) => `s${index}: {${module}: [${fun}, name: ${name}, ${args}]}`).join('\n');
  const first = Object.values((await runStates(yaml)).byId);
  const refusal = first.find(({ result }) => !result);
  if (refusal) {
    assert.deepEqual(fs.readFileSync(name), Buffer.from(before));
    return `failed: ${refusal.comment}`;
  }
  for (const { result, changes } of Object.values((await runStates(yaml)).byId))
    assert.deepEqual([result, changes], [true, {}]);
  return fs.readFileSync(name, typeof before === 'string' ? 'utf8' : 'latin1');
}

test('file.keyvalue finds a key however it is spaced, and keeps the spacing and indentation', async () => {
  const set = (before, more = '') =>
    edited('file.keyvalue', before, `key: size, value: 10, append_if_not_found: true, ${more}`);
  assert.equal(await set('size = 8\nsizes = 1\n'), 'size = 10\nsizes = 1\n');
  assert.equal(await set('\tsize=8\n', "separator: ' = '"), '\tsize=10\n');
  assert.equal(await set('  size = 10\n'), '  size = 10\n');
  assert.equal(await set('size\t8\n', "separator: ' '"), 'size\t10\n');
  assert.equal(await set('size:\nsize:max: 3\n', "separator: ': '"), 'size: 10\nsize:max: 3\n');
  assert.equal(await set('  # size = 8\n', "uncomment: '# '"), '  size = 10\n');
  assert.equal(await set('size = 8\nsize=10\n'), 'size = 10\n');
});

test('file.keyvalue leaves the lines of other blocks alone', async () => {
  const set = (before) => edited('file.keyvalue', before, "key: Port, value: 2, separator: ' '");
  assert.equal(
    await set('Host a\n  Port 7\nPort 1\nHost b\n  Port 8\n'),
    'Host a\n  Port 7\nPort 2\nHost b\n  Port 8\n',
  );
  assert.equal(await set('Host a\n  Port 7\nHost b\n  Port 8\n'), 'Host a\n  Port 2\nHost b\n  Port 8\n');
});

test('file.line states that share a place settle', async () => {
  const both = (place, before = 'top\nend\n') =>
    edited('file.line', before, `${place}, content: a`, `${place}, content: b`);
  assert.equal(await both('mode: ensure, after: top'), 'top\nb\na\nend\n');
  assert.equal(await both('mode: ensure, before: end'), 'top\na\nb\nend\n');
  assert.equal(await both('mode: ensure, after: top, before: end', 'top\nold\nend\n'), 'top\nb\na\nend\n');
  assert.equal(await both('mode: insert, location: end'), 'top\nend\na\nb\n');
  assert.equal(await both('mode: ensure, after: top', 'top\nend\na\n'), 'top\nb\na\nend\na\n');
});

test('ini states leave other lines as they are', async () => {
  const before = '; note\n\n\n[a]  # first\n\tk=1\n\tother   =  2 \n\n[b]\nx =\n';
  assert.equal(
    await edited('ini.options_present', before, 'sections: {a: {k: 3, j: 4, other: 2}, b: {x: 5}, c: {y: 6}}'),
    '; note\n\n\n[a]  # first\n\tk=3\n\tother   =  2 \n\tj = 4\n\n[b]\nx = 5\n\n[c]\ny = 6\n',
  );
  assert.equal(await edited('ini.options_absent', before, 'sections: {a: [k]}'), before.replace('\tk=1\n', ''));
  const uneven = '[a]\n  k = 1\n\tj = 2\n';
  assert.equal(await edited('ini.options_present', uneven, 'sections: {a: {k: 3}}'), uneven.replace('1', '3'));
  assert.equal(await edited('ini.options_present', '[a]\r\nk=1\r\n', 'sections: {a: {j: 2}}'), '[a]\r\nk=1\r\nj=2\r\n');
});

const merged = (before, dataset, more = '') =>
  edited('file.serialize', before, `merge_if_exists: true, dataset: ${dataset}, ${more}`);

test('a merge into YAML keeps every other scalar as it is written', async () => {
  const lines = [
    'a: 0644',
    'b: 2024-01-01',
    'c: on',
    'd: 1.10',
    'e: "y"',
    'f: 12:30',
    'g:',
    'h: !secret x',
    'i: ~',
    'j: 1e3',
    'k: 0o17',
    'l: |\n  one\n  two',
    'm: =',
    "n: ''",
    'o: !!binary aGk=',
    'on: 1',
  ];
  const text = (items) => `${items.join('\n')}\n`;
  assert.equal(
    await merged(text(lines), "{z: ['0644', null, {}], a: 420}"),
    text([...lines, 'z:', "- '0644'", '- null', '- {}']),
  );
  assert.equal(await merged('b: {y: [1], x: 010}\na: 1\n', '{b: {z: 2}}'), 'a: 1\nb:\n  x: 010\n  y:\n  - 1\n  z: 2\n');
  assert.equal(
    await merged('#cloud-config\nz: 1 # why\nl:\n  - 1\n', '{z: 2, a: x}'),
    '#cloud-config\nz: 2 # why\nl:\n  - 1\na: x\n',
  );
  assert.match(await merged('# only this\n', '{a: 1}'), /^# only this\n+a: 1\n$/);
  assert.equal(
    await merged(Buffer.from('a: caf\xe9\n', 'latin1'), '{b: 1}', 'encoding: latin-1'),
    'a: caf\xe9\nb: 1\n',
  );
  assert.match(await merged(Buffer.from('a: caf\xe9\n', 'latin1'), '{b: 1}'), /is not UTF-8/);
});

test('a merge into YAML does not reach other keys through an anchor', async () => {
  const before = 'a: &a\n  m: 0644\n  in: {k: 1}\nb: *a\nc:\n  <<: *a\n';
  assert.equal(await merged(before, '{d: 1, c: {m: 420}}'), `${before}d: 1\n`);
  assert.equal(await merged(before, '{b: {x: 1}}'), before.replace('b: *a', 'b:\n  m: 0644\n  in: {k: 1}\n  x: 1'));
  assert.equal(await merged(before, '{c: {in: {j: 2}}}'), `${before}  in: {k: 1, j: 2}\n`);
  assert.equal(await merged('a: &a {k: 1}\nb: *a\n', '{a: {k: 2}}'), 'a: &a {k: 2}\nb: {k: 1}\n');
  assert.equal(await merged('a: [&x 1]\nb: *x\n', '{a: 2}'), 'a: 2\nb: 1\n');
});

test('a file that cannot be merged into is left alone', async () => {
  assert.match(await merged('a: 1\n---\nb: 2\n', '{a: 2}'), /not valid YAML/);
  assert.match(await merged('a: &a [*a]\n', '{b: 2}'), /nested over/);
  assert.match(await merged('a = 1\n', '{b: 2}', 'serializer: toml'), /not supported for toml/);
  assert.match(await merged('[a]\nk=1\nk=2\n', '{a: {j: 2}}', 'serializer: configparser'), /there twice/);
  assert.match(
    await merged('{}', '{a: 1}', 'serializer: json, deserializer_opts: [parse_int: x]'),
    /'parse_int' is not supported/,
  );
  assert.match(await merged('a: 1\n', '{b: 2}', 'check_cmd: grep -q c'), /check_cmd execution failed/);
});

test('a merge into JSON or INI keeps other keys, and settles on keys and values that become text', async () => {
  assert.equal(
    await merged('{"n": 12345678901234567890, "f": 1.0, "1": "a"}', '{1: b}', 'serializer: json'),
    '{\n  "1": "b",\n  "f": 1.0,\n  "n": 12345678901234567890\n}\n',
  );
  assert.equal(
    await merged(
      '[DEFAULT]\nd = 1\n[S]\nExec = run %U\nList = a\n  b\nPort = 1\n',
      '{S: {port: 2}}',
      'serializer: configparser',
    ),
    '[DEFAULT]\nd = 1\n\n[S]\nExec = run %U\nList = a\n\tb\nPort = 2\n\n\n',
  );
});

test('file.managed makes a change that it is told to ignore, and nothing reacts to it', async () => {
  async function reacts(before, args) {
    const name = `${folder}/${count++}`;
    fs.writeFileSync(name, before);
    const { byId } = await runStates(`
file: {file: [managed, name: ${name}, contents: [a, b], ${args}]}
then: {test: [succeed_with_changes, onchanges: [file]]}`);
    assert.deepEqual([fs.readFileSync(name, 'utf8'), Object.keys(byId.file.changes)], ['a\nb\n', ['diff']]);
    return Object.keys(byId.then.changes).length > 0;
  }
  assert.equal(await reacts('b\na\n', 'ignore_ordering: true'), false);
  assert.equal(await reacts('b\n a\n', 'ignore_ordering: true'), true);
  assert.equal(await reacts('b\n\n a\n', 'ignore_whitespace: true'), false);
  assert.equal(await reacts('# c\na\nb\n', "ignore_comment_characters: '#'"), false);
  assert.equal(await reacts('b\na\n', ''), true);
});
