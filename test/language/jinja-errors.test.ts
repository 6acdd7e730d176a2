import assert from 'node:assert/strict';
import { test } from 'node:test';
import { QctlError } from '../../src/base/diagnostics/diagnostic.ts';
import { describeError } from '../../src/base/diagnostics/format.ts';
import { PyFunction } from '../../src/base/python/value.ts';
import { sourceOf } from '../../src/base/source.ts';
import { MAX_CALL_DEPTH } from '../../src/language/jinja/render-state.ts';
import { loadYaml } from '../../src/language/yaml/load.ts';
import { failure, render, renderSource } from '../support/jinja.ts';

const pillar = loadYaml(sourceOf('empty:\nsmtp:\n  port: 25\n', 'mail.sls'));
const refuse = new PyFunction('refuse', () => Promise.reject(new QctlError('refused')));
const files = {
  lib: '{% macro port(conf) %}\nport: {{ conf.prot }}\n{% endmacro %}{% macro two() %}a: 1\nb: 2{% endmacro %}',
  broken: 'a\n{{ 1 + }}',
  data: 'a: 1\nb: [\n',
  itself: "{% include 'itself' %}",
};
const options = { files, variables: { pillar, refuse } };

test('a missing key names a near one, and where that was set', async () => {
  assert.equal(
    await failure("a:\r\n  - port: {{ pillar['smtp_port'] }}", options),
    [
      "t.j2:2:14: pillar has no key 'smtp_port'",
      "  2 |   - port: {{ pillar['smtp_port'] }}",
      '    |              ^',
      "The pillar has 'smtp:port', set in mail.sls:3.",
    ].join('\n'),
  );
});

const ERRORS = [
  ['{{ pilar }}', /^t.j2:1:4: 'pilar' is undefined[^]*Did you mean 'pillar'/],
  ['{% set x = pillar.zz %}\n{{ x }}', /^t.j2:1:12: pillar has no key 'zz'[^]*needed at t.j2:2:1/],
  [
    "{% from 'lib' import port %}\n{{ port(pillar.smtp) }}",
    /^lib:2:10: conf has no key 'prot'[^]*called at t.j2:2:4[^]*'port'/,
  ],
  ["{% from 'lib' import prot %}{{ prot() }}", /lib does not set 'prot'[^]*Did you mean 'port'/],
  ["{% import 'broken' as b %}", /^broken:2:8: expected an expression[^]*imported at t.j2:1:11/],
  ["{% import_yaml 'data' as b %}", /^data:2:4: /],
  ["{% include 'absent' %}", /^t.j2:1:12: the template 'absent' is not found/],
  ['\n{{ refuse() }}', /^t.j2:2:4: refused/],
  ['{% for x in pillar.empty %}{% endfor %}', /^t.j2:1:13: cannot loop over pillar.empty/],
  ["{% macro m() %}{{ 'a' | uper }}{% endmacro %}", /^t.j2:1:25: there is no filter named 'uper'[^]*'upper'/],
  ["{{ 'a' | indent(widht=2) }}", /the filter 'indent' has no argument 'widht'[^]*'width'/],
  ["{{ 'a' + 1 }}", /^t.j2:1:8: unsupported operand/],
  ['{% if 1 %}\n{% endfor %}', /^t.j2:2:4: unexpected tag 'endfor'[^]*'if' on line 1 needs {% endif %}/],
  ['{% for x in y %}', /^t.j2:1:4: this 'for' is never closed/],
  ['{% if {{ x }} %}', /tags do not nest/],
  ['${#list[@]}', /^t.j2:1:2: this comment is never closed[^]*raw/],
  ['{% break %}', /outside a loop/],
  ["{% include 'itself' %}", /limit of 200 levels/],
  ['{% macro m() %}{% for x in [1] %}{{ m() ~ x }}{% endfor %}{% endmacro %}{{ m() }}', /limit of 200 levels/],
  ['{% for a in range(999) %}{% for b in range(9999) if false %}{% endfor %}{% endfor %}', /limit of 2,000,000 loop/],
  ["{% set n = namespace(s='a') %}{% for _ in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}", /text grows/],
  ['{% set l = [] %}{% do l.append(l) %}{{ l }}', /holds itself/],
  ['{{ [0] * 10 ** 9 }}', /list grows/],
  ['{{ 9 ** 9999999 }}', /number grows/],
  ['{{ range(10 ** 9) }}', /limit of 100,000 numbers/],
  [`{{ ${'('.repeat(500)} }}`, /limit of 150 levels/],
];

for (const [template, expected] of ERRORS) {
  test(`refuses ${JSON.stringify(template.slice(0, 60))}`, async () =>
    assert.match(await failure(template, options), expected));
}

test('recursion up to the limit works', async () => {
  const template = `{% macro m(n) %}{% for _ in [1] %}{{ m(n - 1) if n else 'end' }}{% endfor %}{% endmacro %}{{ m(${MAX_CALL_DEPTH - 1}) }}`;
  assert.equal(await render(template), 'end');
});

test('output leads back to the text that wrote it', async () => {
  const source = await renderSource(
    "{% from 'lib' import two %}\r\nx: {{ 40 + 2 }} y\r\n  {{ two() | indent(2) }}",
    options,
  );
  const place = (text) =>
    Object.values(source.locate(source.text.indexOf(text)))
      .slice(0, 3)
      .join(':');
  assert.deepEqual(['x', '2 y', 'y', 'a', 'b'].map(place), [
    't.j2:2:1',
    't.j2:2:4',
    't.j2:2:17',
    'lib:3:32',
    'lib:4:1',
  ]);
});

test('warns of what Salt lets pass in silence', async () => {
  const warnings = [];
  const text = await render("{{ {'a': nope} | yaml }}{{ [1] | select }}", {
    environment: { trim_block: true },
    warn: ({ message }) => warnings.push(message),
  });
  assert.equal(text, '{a: null}<generator object>');
  assert.match(warnings.join('\n'), /no option 'trim_block'.*\n'nope' is undefined.*\nthis prints a generator/);
});

test('a YAML error in what a macro or an include wrote names the way there', async () => {
  const files = {
    inner: '{% macro entry() %}\na: b: c\n{% endmacro %}',
    outer: "{% from 'inner' import entry %}\n{{ entry() }}",
  };
  const rendered = await renderSource("x: 1\n{% include 'outer' %}", { files });
  assert.throws(
    () => loadYaml(rendered),
    (error) => /^inner:2:5: [^]*\n {2}called at outer:2:1\n {2}included at t.j2:2:\d+\n/.test(describeError(error)),
  );
});
