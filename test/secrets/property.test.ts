import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { formatDiagnostic } from '../../src/base/diagnostics/format.ts';
import { PyDict } from '../../src/base/python/dict.ts';
import { renderPillar } from '../../src/dom0/pillar/pillar.ts';
import { textsIn } from '../../src/language/secrets/texts.ts';
import { runCall } from '../../src/minion/run-call.ts';
import { contextOf } from '../support/context.ts';
import { logOf, offline } from '../support/fleet.ts';
import { needs } from '../support/needs.ts';
import { sandbox } from '../support/sandbox.ts';

const seed = Number(process.env.QCTL_SECRETS_SEED ?? 1);

const FILTERS = `urlencode tojson json yaml yaml_encode yaml_dquote yaml_squote base64_encode md5 sha256 quote upper lower
  title reverse e|string pprint regex_escape wordwrap(7) indent(2,true) center(60) list|join('-') sort|join
  batch(4)|map('join')|join('.') map('upper')|join replace('Q','_') truncate(12,true,'',0) hmac_compute('k')`;
const EXPRESSIONS = [
  ...FILTERS.split(/\s+/).map((filter) => `x | ${filter}`),
  ...["'bob:' ~ x", "x + '@host'", 'x * 2', "'%r' % x", "'{!a}'.format(x)", 'x[2:]', 'x[::-1]', 'x[1] ~ x[3:]'],
  ...['x.swapcase()', 'x.encode().hex()', 'x.encode() | string', "x.split('Q') | join(' ')", '[x] | string'],
  ...["x.encode() | list | join(',')", "{'user': 'bob', 'pw': x} | yaml(False)", '{x: none} | tojson', "'-'.join(x)"],
  ...["salt['hashutil.base64_b64encode'](x)", "salt.slsutil.serialize('yaml', [x], width=20)", 'wrapped(x)'],
];
/** Each makes a new `x` from the last. */
const STEPS = [
  ...EXPRESSIONS.map((expression) => `{% set x = ${expression} %}`),
  '{% set x %}{% for c in x %}{{ c }}_{% endfor %}{% endset %}',
  '{% set x %}{% filter base64_encode %}bob:{{ x }}{% endfilter %}{% endset %}',
  '{% set x %}{% autoescape true %}{{ x }}{% endautoescape %}{% endset %}',
  "{% set x %}{{ {'a': x} }}{% endset %}",
  "{% set ns = namespace(s='') %}{% for c in x[:30] %}{% set ns.s = c ~ ns.s %}{% endfor %}{% set x = ns.s %}",
];
const MACRO = '{% macro wrapped(text) %}<{{ text | reverse }}>{% endmacro %}';

const STATES = [
  '{test.configurable_test_state: [result: false, comment: $X]}',
  '{test.nop: [name: $X]}',
  '{cmd.run: [name: cat, stdin: $X, stdin_raw_newlines: true]}',
  '{cmd.run: [name: "true", timeout: [$X]]}',
  '{cmd.run: [name: "true", cwd: $X]}',
  '{file.managed: [name: $FILE, contents: $X]}',
  '{file.append: [name: $FILE, text: $X]}',
  '{file.serialize: [name: $FILE, dataset: {a: $X}, serializer_opts: [width: 20]]}',
  '{file.serialize: [name: $FILE, dataset: [$X], serializer: json, serializer_opts: [ensure_ascii: true]]}',
  '{module.run: [test.echo: [text: $X]]}',
];
/** Each of these may keep its whole file from rendering. */
const MISTAKES = [
  'a: {test.nop: [name: *{{ x }}]}',
  'a: {test.nop: [name: !{{ x }} b]}',
  'a:\n  test.nop:\n    - name: {{ x }}',
  'a:\n  test.nop:\n    - name: "{{ x }}"',
  'a: {test.nop: [name: !!int {{ x | tojson }}]}',
  'a: {test.nop: [require: [{{ x | tojson }}]]}',
  'include: [{{ x | tojson }}]',
  '{{ pillar[x] }}',
  '{{ x | load_json }}',
  "{{ ('*' ~ x) | load_yaml }}",
  "{{ 'a' | regex_replace('(' ~ x, '') }}",
  '{{ salt[x]() }}',
  '{{ raise(x) }}',
  '{% include x %}',
];

// Capitals and digits keep a secret from spelling any word of qctl's own.
const run = fc.stringMatching(/^[BDGKQVXZ][2-9][bdgkqvxz][2-9][BDGKQVXZ][2-9][bdgkqvxz]$/);
const sign = fc.constantFrom(...'! & \' " \\ % < * ä 😀 {'.split(' '), ' ', ': ', ' #', '\n');
const secret = fc
  .tuple(run, fc.array(fc.tuple(sign, run), { minLength: 1, maxLength: 12, size: 'small' }))
  .map((parts) => parts.flat(2).join(''));
const chain = fc.array(fc.constantFrom(...STEPS), { maxLength: 3 }).map((steps) => steps.join(''));
const journey = fc.record({ secret, inPillar: chain, inState: chain, state: fc.constantFrom(...STATES) });

const pillarOf = ({ secret, inPillar }, i) =>
  `${MACRO}{% set x = ${JSON.stringify(secret)} %}
password${i}: {{ x | yaml_encode }}
${inPillar}made${i}: {{ x | yaml_encode }}
`;

/** It also writes what it has made to a file, which is how the test knows what to look for. */
const slsOf = ({ inState }, i, folder, use) =>
  `${MACRO}{% set x = pillar.made${i} %}${inState}
{% do salt.file.write('${folder}/made${i}', x) %}{% do salt.file.write('${folder}/file${i}', 'old') %}
{% do salt.log.warning(x) %}
${use.replace('$FILE', `${folder}/file${i}`).replace('$X', '{{ x | yaml_encode }}')}
`;

/** No seven characters in a row of the secret, or of what was made from it, may show. */
function assertHidden(shown, ...secrets) {
  for (const text of secrets) {
    for (let at = 0; at + 7 <= text.length; at++) {
      const part = text.slice(at, at + 7);
      const tells = new Set(part.match(/[A-Za-z0-9]/g)).size >= 4 && /\d/.test(part);
      assert.ok(!(tells && shown.includes(part)), `${JSON.stringify(part)} of ${JSON.stringify(text)} in\n${shown}`);
    }
  }
}

test('no chain of filters, states and errors shows a secret or what it made from one', async () => {
  const mistake = fc.option(fc.constantFrom(...MISTAKES), { freq: 2 });
  const property = fc.asyncProperty(journey, mistake, async (one, wrong) => {
    const { context, root } = await contextOf({
      'srv/pillar/top.sls': "base: {'*': [p]}",
      'srv/pillar/p.sls': pillarOf(one, 0),
      'srv/salt/s.sls': slsOf(one, 0, '@ROOT@/out', wrong ?? `a: ${one.state}`),
    });
    const said = [];
    const emit = (event) =>
      said.push(
        context.secrets.mask(event.diagnostic ? formatDiagnostic(event.diagnostic) : textsIn(event).join('\n')),
      );
    const call = { fn: 'state.apply', args: ['s'], keywords: new PyDict() };
    const { value } = await runCall({ ...context, emit, pillar: await renderPillar(context) }, call);
    await context.host.close();
    const shown = [...said, ...textsIn(context.secrets.maskValue(value), { smallNumbers: false })].join('\n');
    const withoutTimes = shown.replace(/^(\d\d:\d\d:)?\d+(\.\d+)?$/gm, '').replaceAll(root, '');
    assertHidden(withoutTimes, one.secret, fs.readFileSync(`${root}/out/made0`, 'utf8'));
  });
  await fc.assert(property, { seed, numRuns: 200, endOnFailure: true });
});

test("nor does any reach the output, the JSON or a qube's log", needs('namespaces'), async (t) => {
  const journeys = fc.sample(journey, { seed, numRuns: 12 });
  const files = journeys.flatMap((one, i) => [
    [`srv/pillar/p${i}.sls`, pillarOf(one, i)],
    [`srv/salt/s${i}.sls`, slsOf(one, i, '/tmp', `a${i}: ${one.state}`)],
  ]);
  const box = await sandbox(t, {
    fleet: { qubes: { work: offline({ running: true }) } },
    files: { ...Object.fromEntries(files), 'srv/pillar/top.sls': "base: {'*': ['p*']}" },
  });
  const args = ['-l', 'debug', 'state.apply', 's*'];
  const inWork = ['--skip-dom0', '--targets=work', '--isolation=jail', ...args];
  const [dom0, text, json] = [
    await box.json(...args),
    await box.run('--show-output', ...inWork),
    await box.json(...inWork),
  ];
  for (const states of [dom0.value.local, json.value.work]) assert.equal(Object.keys(states).length, journeys.length);
  const made = (await box.sh('work', 'cat /tmp/made*')).stdout;
  const shown = [dom0.all, text.all, json.all, logOf(box, 'work')].join('\n');
  assertHidden(shown, made, ...journeys.map((one) => one.secret));
});
