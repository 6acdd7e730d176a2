import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { MASK, SECRET_DIFF } from '../../src/language/secrets/mask.ts';
import { inRunOrder, tree } from '../support/qctl.ts';

const withPillar = (pillar, files = {}) =>
  tree({ 'srv/pillar/top.sls': "base: {'*': [db]}", 'srv/pillar/db.sls': pillar, ...files });
const base64 = (text) => Buffer.from(text).toString('base64');
const pem = (body) => `-----BEGIN EC PRIVATE KEY-----\n${body}\n-----END EC PRIVATE KEY-----\n`;
const say = (id, expression) => `${id}: {test.configurable_test_state: [comment: {{ (${expression}) | tojson }}]}\n`;
const comments = (value) => inRunOrder(value).map(({ comment }) => comment);

test('dom0 masks comments and log lines, and only pillar.* shows a secret', async () => {
  const { run, json } = withPillar('db: {password: hunter2}', {
    'srv/salt/s.sls': `{% do salt.log.warning(pillar.db.password | upper) %}
echo {{ pillar.db.password }} {{ pillar.token }}: cmd.run`,
  });
  const { all } = await run('state.apply', 's', 'pillar={"token": "swordfish"}');
  assert.doesNotMatch(all, /hunter2|swordfish/i);
  assert.ok(all.includes(`echo ${MASK} ${MASK}`), all);
  assert.equal((await json('pillar.get', 'db:password')).value, 'hunter2');
  assert.equal((await json('config.get', 'db:password')).value, MASK);
});

test('a change to a secret shows neither side, and the files are whole', async () => {
  const long = 'correct horse battery staple '.repeat(5).trim();
  const { root, json } = withPillar(JSON.stringify({ ssh: pem('NEWKEY'), password: 'hunter2', passphrase: long }), {
    'out/key': pem('FORMER'),
    'out/retired': pem('FORMER'),
    'out/conf': 'password=FORMER\n',
    'out/edited': 'password=FORMER\n',
    'out/pairs': 'password=FORMER\n',
    'out/ini': '[a]\npassword = FORMER\n',
    'out/folded': 'a: FORMER\n',
    'out/merged': 'a: FORMER\n',
    'srv/salt/s.sls': `
@ROOT@/out/key: {file.managed: [contents_pillar: ssh]}
@ROOT@/out/retired: {file.managed: [contents: gone]}
@ROOT@/out/conf: {file.managed: [contents: 'password={{ pillar.password | md5 }}']}
@ROOT@/out/edited: {file.replace: [pattern: '=.*', repl: ={{ pillar.password }}]}
@ROOT@/out/pairs: {file.keyvalue: [key: password, value: {{ pillar.password }}]}
@ROOT@/out/folded: {file.serialize: [dataset: {a: {{ pillar.passphrase }}}]}
@ROOT@/out/ini: {ini.options_present: [sections: {a: {password: {{ pillar.password }}}}]}
@ROOT@/out/merged: {file.serialize: [dataset: {a: {{ pillar.password }}}, merge_if_exists: true]}
cat @ROOT@/out/folded: cmd.run`,
  });
  for (const mode of ['test=True', 'test=False']) {
    const { value, all, exitCode } = await json('state.apply', 's', mode);
    assert.equal(exitCode, 0, all);
    assert.doesNotMatch(all, /FORMER|NEWKEY|hunter2|horse|staple/);
    for (const { changes } of inRunOrder(value).slice(0, 6)) assert.equal(changes.diff, SECRET_DIFF);
  }
  assert.equal(fs.readFileSync(`${root}/out/key`, 'utf8'), pem('NEWKEY'));
  assert.equal(fs.readFileSync(`${root}/out/folded`, 'utf8').replace(/\n +/g, ' '), `a: ${long}\n`);
});

test('a secret that a shell or a replacement cuts up is masked piece by piece', async () => {
  const { json } = withPillar(String.raw`{password: 'Tr0ub4dor&3xyz', token: 'SEKRET\\ONE99'}`, {
    'out/conf': 'token=FORMER\n',
    'srv/salt/s.sls': `echo {{ pillar.password }}; wait: cmd.run
@ROOT@/out/conf: {file.replace: [pattern: '=.*', repl: '={{ pillar.token }}']}`,
  });
  const { value, all } = await json('state.apply', 's');
  assert.equal(inRunOrder(value)[0].changes.stdout, MASK);
  assert.doesNotMatch(all, /Tr0ub|3xyz|SEKRET|ONE99|FORMER/);
});

test('masking leaves the answers and the diffs beside a secret as they are', async () => {
  const pillar = `
token_user: root
secrets_dir: /root
sshd: {PasswordAuthentication: 'no'}
app: {password: 'Tr0ub4dor&3xyz', greeting: 'José says hi', token: 'p&ssw0rd', packages: [vim, mutt], port: 8080}`;
  const { json } = withPillar(pillar, {
    'out/motd': 'old\n',
    'srv/salt/s.sls': `{% set app = pillar.app | tojson | load_json %}{% set text = app | yaml(False) %}
{% set user = salt['pillar.get']('token_user', app.password) %}{% set ran = salt['cmd.run_all']('true ' ~ app.password | quote) %}
@ROOT@/out/motd:
  file.managed:
    - contents: "{% raw %}{{ app.greeting }} {{ app.port }}{% endraw %}\\n{{ app.packages | join(' ') }}: {{ pillar.sshd.values() | first }}"
    - template: jinja
    - context: {app: {{ app | json }}, size: 0x1000, length: {{ app.password | length }}}
echo root /root no 14 4096: cmd.run`,
  });
  const [file, command] = inRunOrder((await json('state.apply', 's')).value);
  assert.equal(file.changes.diff, '--- \n+++ \n@@ -1 +1,2 @@\n-old\n+José says hi 8080\n+vim mutt: no\n');
  assert.equal(command.changes.stdout, 'root /root no 14 4096');
});

test('what a pillar makes from a secret is one, before any key has named it', async () => {
  const pillar = `{% import_yaml 'vault.yaml' as vault %}{% set word = 'Winter2026!abc' %}
url: https://bob:{{ word | urlencode }}@example.org
auth: {{ vault.token | base64_encode }}
host: {{ 'example.org' | upper }}
password: {{ word }}`;
  const { json } = withPillar(pillar, {
    'srv/pillar/vault.yaml': 'token: never-in-the-pillar',
    'srv/salt/s.sls': ['url', 'auth', 'host'].map((key) => say(key, `pillar.${key}`)).join(''),
  });
  const { value } = await json('state.apply', 's');
  assert.deepEqual(comments(value), [`https://bob:${MASK}@example.org`, MASK, 'EXAMPLE.ORG']);
  assert.equal((await json('pillar.items')).value.auth, base64('never-in-the-pillar'));
});

test("what a tree's TypeScript returns, prints or throws is secret once it has read one", async () => {
  const encode = (text) => `Buffer.from(${text}).toString('base64')`;
  const { json } = withPillar('{password: hunter2, token: swordfish, psk: opensesame, user: alice}', {
    'srv/salt/_modules/my.ts': `import { defineFunction } from 'qctl';
export const secret = defineFunction({ summary: '', args: {}, run: (_, { pillar }) => ${encode('pillar.token')} });
export const user = defineFunction({ summary: '', args: {}, run: (_, { pillar }) => ${encode('pillar.user')} });`,
    'srv/salt/_states/my.ts': `import { arg, defineState } from 'qctl';
export const fail = defineState({ summary: '', args: { word: arg.string('') }, plan({ word }) {
  console.log(word.toUpperCase());
  throw new Error('refused ' + ${encode('word')});
} });`,
    'srv/salt/t.sls.ts': `export default ({ pillar }) => ({
  t: { 'test.configurable_test_state': [{ comment: 'as ' + pillar.user + ' ' + ${encode('pillar.password')} }] } });`,
    'srv/salt/s.sls': `include: [t]\n${say('a', 'salt.my.secret()')}${say('b', 'salt.my.user()')}c: {my.fail: [word: {{ pillar.psk }}]}`,
  });
  const { value, all } = await json('state.apply', 's');
  assert.deepEqual(comments(value).slice(0, 3), [`as alice ${MASK}`, MASK, base64('alice')]);
  assert.match(comments(value)[3], /refused \*{8}/);
  for (const made of [base64('opensesame'), 'OPENSESAME']) assert.ok(!all.includes(made), all);
});

test('a file that does not parse gives away no secret, to a run or to an author', async () => {
  const cases = [
    [{ 'srv/pillar/db.sls': 'password: *SEKRET99' }, /undefined alias/],
    [{ 'srv/pillar/db.sls': 'password: !SEK_RET_99 x' }, /tag '!?\*{8}'/],
    [{ 'srv/pillar/db.sls': `token: ${'SEKRET99'.repeat(40)}: x` }, /db\.sls:1/],
    [{ 'srv/pillar/db.sls': 'private_key: |\n  SEKRET99 {{ ! SEKRET99' }, /db\.sls:2/],
    [{ 'srv/pillar/db.sls': "password: {{ 'SEKRET99' ~ missing }}" }, /'missing' is undefined/],
    [{ 'srv/salt/s/inputs.yaml': 'pin: {type: string, default: *SEKRET99, secret: true}' }, /inputs\.yaml:1/],
    [{ 'etc/salt/minion.d/a.conf': 'proxy_password: *SEKRET99' }, /a\.conf:1/],
  ];
  for (const [files, told] of cases) {
    const { run } = withPillar('', { 'srv/salt/s/init.sls': 'a: test.nop', ...files });
    for (const { all, exitCode } of await Promise.all([run('state.apply', 's'), run('lint', 's')])) {
      assert.notEqual(exitCode, 0);
      assert.match(all, told);
      assert.doesNotMatch(all, /SEKRET|RET99/);
    }
  }
});

test('a pillar= that does not parse gives away no secret', async () => {
  for (const command of ['state.apply', 'lint']) {
    const { all } = await withPillar('').run(command, 's', 'pillar={"password": "SEKRET99}');
    assert.match(all, /must be a mapping/);
    assert.doesNotMatch(all, /SEKRET/);
  }
});

test('lint, explain, doc and show_sls hide what a template makes from a secret', async () => {
  const { run } = withPillar(`token: ${'SEKRET99'.repeat(20)}`, {
    'srv/salt/s/inputs.yaml': 'db:password: {type: string, default: SEKRET-default, description: <b>Bold</b>}',
    'srv/salt/s/init.sls': `# <script>alert(1)</script> writes \`<name>\`
a: {cmd.run: [name: {{ pillar.token | lower }} {{ pillar.db.password | lower }}, timeout: {{ pillar.token }}]}`,
  });
  const commands = ['lint s', 'explain state a s', 'state.show_sls s', 'state.apply s', 'doc s'];
  const outputs = await Promise.all(commands.map(async (command) => (await run(...command.split(' '))).all));
  for (const all of outputs) assert.doesNotMatch(all, /sekret/i);
  assert.match(outputs[0], /'timeout' must be/);
  for (const all of outputs.slice(1, 3)) assert.ok(all.includes(MASK), all);
  assert.match(outputs[4], /&lt;script>alert\(1\)&lt;\/script> writes `<name>`[^]*hidden \| &lt;b>Bold/);
});
