import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toPlain } from '../../src/base/python/data.ts';
import { encodeText } from '../../src/base/python/text.ts';
import { sourceOf } from '../../src/base/source.ts';
import { findSls } from '../../src/engine/sls/names.ts';
import { renderData, renderTemplate } from '../../src/engine/sls/render.ts';
import { contextOf, failuresOf } from '../support/context.ts';

async function render(text, others = {}) {
  const { context } = await contextOf({ 'srv/user_salt/mail/init.sls': text, ...others });
  return toPlain(await renderData(context, await findSls(context, 'user', 'mail'), { sls: 'mail' }));
}

async function template(bytes) {
  const { context } = await contextOf({ 'srv/salt/motd': bytes });
  return encodeText(await renderTemplate(context, await context.files.find('base', 'motd')));
}

test('a shebang picks the renderers, after a byte order mark and before CRLF too', async () => {
  assert.deepEqual(await render("\ufeff#!yaml\r\na: '{{ 1 }}'\r\n"), { a: '{{ 1 }}' });
  assert.deepEqual(await render('#!jinja | json\n{"a": {{ 1 + 1 }} }'), { a: 2 });
  assert.deepEqual(await render('#!yaml_jinja\na: {{ 1 + 1 }}'), { a: 2 });
  assert.deepEqual(await render('#!/usr/bin/env salt\na: {{ 1 + 1 }}'), { a: 2 });
});

test('a change to opts is seen by the imports of that render, and by no other render', async () => {
  const { context } = await contextOf({
    'srv/salt/a.sls': `before: {{ 'mark' in opts }}
{% do opts.update({'mark': 1}) %}{% from 'b.jinja' import mark %}
imported: {{ mark }}`,
    'srv/salt/b.jinja': '{% set mark = opts.mark %}',
  });
  const file = await findSls(context, 'base', 'a');
  assert.deepEqual(toPlain(await renderData(context, file)), { before: false, imported: 1 });
  assert.deepEqual(toPlain(await renderData(context, file)), { before: false, imported: 1 });
});

const REFUSED = [
  ['a: 1\n{%- if true -%}\nb: 2\n{% endif %}', /init\.sls:3:2: [^]*goes on from line 1\./],
  ['#!pyobjects\n', /init\.sls:1:3: .*qctl does not have[^]*#!py.*docs\/extending\.md/],
  ['#!jinja|ymal\n', /Did you mean 'yaml'\?/],
  ['#!yaml|jinja\na: 1', /Only gpg can follow yaml or json/],
  [Buffer.from('a: 1\nb: caf\xe9\n', 'latin1'), /init\.sls:2:7: the file is not valid UTF-8/],
  [Buffer.from('\ufeffa: 1\n', 'utf16le'), /UTF-16/],
  ['{% for i in [1, 2] %}\n\nsame: 1\n{% endfor %}', /init\.sls:3:1: found conflicting ID[^]*by a loop/],
  ["{{ salt['pillar.gte']('a') }}", /pillar\.get/],
  ["{{ salt.slsutil.renderer('salt://mail/init.sls', saltenv='user') }}", /nested deeper than the limit/],
];
for (const [text, expected] of REFUSED) {
  test(`says why it cannot render ${JSON.stringify(String(text))}`, async () => {
    const failing = render(text);
    assert.match((await failuresOf(failing))[0], expected);
    await assert.rejects(failing, { headline: 'user:mail/init.sls did not render' });
  });
}

test('a YAML error in a macro points into the file that holds the macro', async () => {
  const macros = { 'srv/user_salt/mail/m.jinja': '{% macro m() %}\na: b: c\n{% endmacro %}' };
  const [failure] = await failuresOf(render("{% from './m.jinja' import m %}{{ m() }}", macros));
  assert.match(failure, /m\.jinja:2:5: mapping values/);
});

test('a relative import still finds its neighbour after an import from elsewhere', async () => {
  const files = { 'srv/user_salt/lib/a.jinja': '', 'srv/user_salt/mail/b.jinja': '{% set b = 2 %}' };
  const text = "{% import 'lib/a.jinja' as a %}{% from './b.jinja' import b %}b: {{ b }}";
  assert.deepEqual(await render(text, files), { b: 2 });
});

test("the yaml filter keeps the order of dom0's pillar and of odict, and sorts any other dict", async () => {
  const { context } = await contextOf({});
  const text = `{{ p | yaml }} {{ dict(p) | yaml }} {{ odict(z=1, a=2) | yaml }} {{ '{z: 1, a: 2}' | load_yaml | yaml }}`;
  const written = async (where) => {
    const variables = new Map([['p', await renderData(where, sourceOf('z: 1\na: {y: 2, b: 3}', 'p.sls'))]]);
    return renderTemplate(where, sourceOf(text, 't'), { variables });
  };
  assert.equal(await written(context), '{z: 1, a: {y: 2, b: 3}} {a: {y: 2, b: 3}, z: 1} {z: 1, a: 2} {a: 2, z: 1}');
  const whole = await renderData(context, sourceOf('z: 1\na: {y: 2, b: 3}', 'p.sls'), { sls: 'p' });
  assert.deepEqual([whole.ordered, whole.get('a').ordered], [false, true]);
  assert.match(await written({ ...context, dom0: undefined }), /^{a: {b: 3, y: 2}, z: 1}/);
});

test('a wrong Jinja option is shown where it is set', async () => {
  const { context } = await contextOf({ 'etc/salt/minion.d/j.conf': 'jinja_env:\n  newline_sequence: x\n' });
  const [failure] = await failuresOf(renderTemplate(context, sourceOf('a', 't')));
  assert.match(failure, /j\.conf:2:3: the Jinja option newline_sequence/);
});

test('a template can ask which functions there are', async () => {
  const asked = "['slsutil.merge' in salt, 'no.such' in salt, salt.slsutil is defined, salt.nosuch is defined]";
  assert.deepEqual(await render(`a: {{ ${asked} }}`), { a: [true, false, true, false] });
});

test('a file template keeps its byte order mark and its last line break', async () => {
  assert.equal(String(await template('\ufeff{{ saltenv }}\n')), '\ufeffbase\n');
  assert.equal(String(await template('{{ saltenv }}')), 'base');
});

test('a binary file passes through a template unchanged, but a template in Latin-1 is refused', async () => {
  const picture = Buffer.from('\x89PNG\r\n\0{{\xff', 'latin1');
  assert.deepEqual(await template(picture), picture);
  await assert.rejects(template(Buffer.from('caf\xe9 {{ 1 }}', 'latin1')), /not valid UTF-8/);
});
