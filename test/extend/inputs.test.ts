import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { formatDiagnostic } from '../../src/base/diagnostics/format.ts';
import { toPlain } from '../../src/base/python/data.ts';
import { sourceOf } from '../../src/base/source.ts';
import { checkInputs, withDefaults } from '../../src/engine/inputs/check.ts';
import { parseInputs } from '../../src/engine/inputs/parse.ts';
import { loadYaml } from '../../src/language/yaml/load.ts';
import { inRunOrder, tree } from '../support/qctl.ts';
import { examplesOf, inBase, pageOf } from './examples.ts';

const parse = (text) => parseInputs(sourceOf(text, 'inputs.yaml'), () => false);
const pillarOf = (text) => loadYaml(sourceOf(text, 'p.sls'));
const told = (diagnostics) => diagnostics.map(formatDiagnostic).join('\n');

const mail = (pillar, more = {}) =>
  tree({
    ...examplesOf('inputs.md'),
    'srv/pillar/top.sls': "base: {'*': [mail]}",
    'srv/pillar/mail.sls': pillar,
    ...inBase(more),
  });

test("defaults reach the formula's SLS files and templates alone, and secrets are masked everywhere", async () => {
  const { root, json } = mail('mail: {server: mx, login: alice-x}', {
    'mail/conf.sls': '@ROOT@/out/conf: {file.managed: [source: salt://mail/conf.j2, template: jinja]}',
    'mail/conf.j2': "{{ salt['pillar.get']('mail:security') }}",
    'other.sls': "{{ pillar.mail.get('port', 'unset') }}: test.nop",
  });
  const [account, , other] = inRunOrder((await json('state.apply', 'mail,mail.conf,other')).value);
  assert.deepEqual([account.comment, other.name], ['******** at mx:587', 'unset']);
  assert.equal(fs.readFileSync(`${root}/out/conf`, 'utf8'), 'starttls');
  assert.equal((await json('test.echo', 'alice-x')).value, '********');
  assert.equal((await json('pillar.get', 'mail:login')).value, 'alice-x');
});

test('a wrong input of an included formula is told once, as in the manual, and nothing changes', async () => {
  const { root, json } = mail('mail:\n  server: mx\n  port: smtp', {
    'first.sls': 'include: [mail, mail.more]\n@ROOT@/out/made: file.touch',
    'mail/more.sls': '{{ 1 // 0 }}',
  });
  const { value, exitCode } = await json('state.apply', 'first');
  assert.equal(exitCode, 1);
  assert.equal(`${value.join('\n').replaceAll(root, '')}\n`, /```text\n([^]*?)```/.exec(pageOf('inputs.md'))[1]);
  assert.deepEqual(fs.readdirSync(`${root}/out`), []);
});

test('the pillar is held to each kind of declaration', () => {
  for (const [declared, pillar, expected] of [
    ['{type: string, required: true}', 'a: {kye: x}', /is required[^]*has 'a:kye', set in p\.sls:1:5/],
    ['{type: string, required: true}', 'a: {key: }', /is required \(a string\)/],
    ['{type: string}', 'a: {key: 5}', /must be a string, not the integer 5[^]*in quotes/],
    ['{type: string}', 'a: x', /'a' is a string, not a mapping/],
    ['{type: integer}', 'a: {key: true}', /not the boolean True/],
    ['{type: number}', 'a: {key: 1.5}', /^$/],
    ['{type: list of integers}', 'a: {key: [1, x]}', /but holds the string 'x'/],
    ['{type: list, choices: [x]}', 'a: {key: [x, z]}', /may hold only 'x', not the string 'z'/],
    ['{type: any, choices: [1, 2]}', 'a: {key: 3}', /must be one of 1, 2/],
    [
      '{type: integer, secret: true, default: 4321}',
      'a: {key: hunter2}',
      /^(?![^]*(hunter2|4321)).*not a string\n.*p\.sls:1:5/,
    ],
  ]) {
    const { inputs, errors } = parse(`a:key: ${declared}`);
    assert.deepEqual(errors, []);
    assert.match(told(checkInputs(inputs, pillarOf(pillar))), expected);
  }
});

test('defaults fill only what is unset, in a copy', () => {
  const { inputs } = parse(
    'a:b: {type: any, default: 1}\na:c: {type: any, default: 2}\nm:x: {type: any, default: 3}\nm: {type: mapping, default: {z: 4}}',
  );
  const pillar = pillarOf('a: {b: false, c: }');
  assert.deepEqual(toPlain(withDefaults(inputs, pillar)), { a: { b: false, c: 2 }, m: { z: 4, x: 3 } });
  assert.deepEqual(toPlain(pillar), { a: { b: false, c: null } });
});

test('the inputs file itself is checked', () => {
  for (const [text, expected] of [
    ['- a', /:1:1: an inputs file must be a mapping/],
    ['a: string', /:1:1: .*must be a mapping of fields/],
    ["'a::b': {type: any}", /is not a pillar key/],
    ['a:\n  default: 1', /:1:1: the input 'a' has no type/],
    ['a:\n  type: strnig', /:2:3: .*unknown type[^]*Did you mean 'string'/],
    ['a:\n  type: any\n  secert: true', /:3:3: .*unknown field[^]*Did you mean 'secret'/],
    ["a: {type: any, secret: 'yes'}", /needs a boolean as 'secret'/],
    ['a: {type: integer, default: x}', /has a default that must be an integer/],
    ['a: {type: integer, choices: [x]}', /has a choice that must be an integer/],
    ['a: {type: any, required: true, default: 1}', /required, yet has a default/],
    ['a: {type: integer, secret: true, default: hunter2}', /^(?![^]*hunter2).*has a default/],
    ['# nothing yet', /^$/],
  ]) {
    assert.match(told(parse(text).errors), expected);
  }
});
