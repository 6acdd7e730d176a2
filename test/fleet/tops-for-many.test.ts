import assert from 'node:assert/strict';
import { test } from 'node:test';
import { offline, verdicts } from '../support/fleet.ts';
import { sandbox } from '../support/sandbox.ts';

const box = await sandbox(undefined, {
  fleet: { form: 'folders', qubes: { a: offline(), b: offline({ tags: ['trusted'] }) } },
  files: {
    'srv/user_pillar/key.sls': "key: \"{{ grains.get('chosen', 'given') }}\"",
    'srv/user_pillar/blind.sls': "key: {{ 'other' if 'qubes' in pillar else 'given' }}",
    'srv/user_pillar/who.jinja': '{% set name = grains.id %}',
    'srv/user_pillar/own.sls.ts': "export default ({ id }) => ({ user: id === 'b' ? { '*': ['key'] } : {} });",
    'srv/user_salt/top.sls': "user: {'I@key:given': [hello]}",
    'srv/user_salt/hello.sls': 'hello: test.nop',
    'srv/user_salt/own.sls.ts': "export default ({ id }) => ({ user: id === 'b' ? { '*': ['hello'] } : {} });",
  },
});

/** The qubes that get a state. */
async function configured() {
  const run = await box.run('--skip-dom0', '--targets=a,b', '--isolation=jail', 'state.apply');
  assert.equal(run.exitCode, 0, run.all);
  return ['a', 'b'].filter((name) => verdicts(run)[name].startsWith('OK'));
}

const onlyIf = (condition) => `user: {% if ${condition} %}{'*': [key]}{% else %}{}{% endif %}`;

test('a pillar top that tells qubes apart, by whatever means, gives none the pillar of another', async () => {
  const tops = [
    'user: {b: [key]}',
    onlyIf("grains.id == 'b'"),
    onlyIf("opts.id == 'b'"),
    onlyIf("'b' in opts.values()"),
    onlyIf("salt['config.get']('id') == 'b'"),
    onlyIf("salt['match.glob']('b')"),
    onlyIf("'trusted' in pillar.qubes.tags"),
    "user: {'I@qubes:tags:trusted': [key]}",
    "{% from 'who.jinja' import name with context %}" + onlyIf("name == 'b'"),
    'include: [own]',
  ];
  for (const top of tops) {
    box.write({ 'srv/user_pillar/top.sls': top });
    assert.deepEqual(await configured(), ['b'], top);
  }
});

test("what a pillar top does to the grains or the pillar reaches each qube's pillar files", async () => {
  box.write({ 'srv/user_pillar/top.sls': "{% do grains.update({'chosen': 'other'}) %}user: {'*': [key]}" });
  assert.deepEqual(await configured(), []);
  box.write({ 'srv/user_pillar/top.sls': "{% do pillar.clear() %}user: {'*': [blind]}" });
  assert.deepEqual(await configured(), ['a', 'b']);
  box.write({ 'srv/user_pillar/top.sls': "user: {'*': [key]}" });
  assert.deepEqual(await configured(), ['a', 'b']);
});

test("a state top in TypeScript that reads the qube's name is rendered for each qube", async () => {
  box.write({ 'srv/user_salt/top.sls': 'include: [own]' });
  assert.deepEqual(await configured(), ['b']);
});

test('what a state top does to the pillar counts, for its own targets and for --changed', async () => {
  const top = (value) => `{% do pillar.update({'set': '${value}'}) %}user: {'b and I@set:*': [hello]}`;
  box.write({ 'srv/user_salt/top.sls': top('one') });
  assert.deepEqual(await configured(), ['b']);
  box.write({ 'srv/user_salt/top.sls': top('two') });
  assert.match((await box.run('explain', 'changed', 'b')).stdout, /the file user:top\.sls/);
});
