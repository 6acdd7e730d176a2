import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { PROJECT, qctl, temporaryFolder, writeFiles } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

const BAD = `pink: {qvm.present: [{label: pink}]}
lots: {qvm.prefs: [{name: sys-net}, {memory: lots}]}
my qube: {qvm.present: [{label: red}]}
rule: {qvm.firewall: [{name: sys-net}, {set: [action=acept]}]}
ghost: {qvm.prefs: [{name: default-dvm}, {netvm: nowhere}]}
plain: {qvm.vm: [{present: [{label: red}]}, {prefs: [{netvm: default-dvm}]}]}
tag: {qvm.tags: [{name: sys-net}, {add: [a b]}]}
child: {qvm.present: [{label: red}, {template: sys-net}]}
odd: {qvm.prefs: [{name: sys-net}, {favourite_food: cake}]}
user: {qvm.vm: [{present: [{label: red}]}, {prefs: [{netvm: vpn}]}, {require: [vpn]}]}
vpn: {qvm.vm: [{present: [{label: red}]}, {prefs: [{provides_network: true}]}]}
`;

const box = await sandbox(undefined, {
  fleet: { packages: ['qubes-split-ssh'] },
  files: {
    'srv/salt/bad/init.top': 'base: {dom0: [bad.create]}\n',
    'srv/salt/bad/create.sls': BAD,
    'srv/salt/mail/init.top': "base:\n  mail: [mail.conf]\n  'I@qubes:tags:reader': [mail.reader]\n",
    'srv/salt/mail/conf.sls': 'rc: {file.managed: [{name: /rw/rc}]}\n',
    'srv/salt/mail/reader.sls': 'x: file.manged\n',
    'srv/salt/stray.sls': 'y: test.nop\n',
    'srv/pillar/mail.top': "base: {'*': [mail]}\n",
    'srv/pillar/mail.sls': 'mail: {server: smtp}\n',
  },
});
const brief = (findings) => findings.map(({ file, line, severity }) => `${path.basename(file)}:${line} ${severity}`);
const OF_BAD = [...[1, 2, 3, 4, 5, 6, 7, 8].map((line) => `create.sls:${line} error`), 'create.sls:9 warning'];

test('a bare lint checks every formula and the values of qvm states, and says what it never read', async () => {
  const { value, exitCode, stderr } = await box.json('lint');
  assert.deepEqual([exitCode, brief(value)], [1, [...OF_BAD, 'reader.sls:1 error']]);
  assert.match(stderr, /Not read, .*: stray\./);
});

test('lint reads a formula by its top, for a qube that is yet to be made too', async () => {
  assert.deepEqual(brief((await box.json('lint', 'mail')).value), ['reader.sls:1 error']);
  assert.deepEqual((await box.json('lint', 'mail', '--targets=mail')).value, []);
});

test('a dry run fails the same states', async () => {
  const { value } = await box.json('state.apply', 'bad.create', 'test=True');
  const failed = Object.values(value.local).filter(({ result }) => result === false);
  assert.deepEqual(
    failed.map((state) => state.__id__),
    ['pink', 'lots', 'my qube', 'rule', 'ghost', 'plain', 'tag', 'child'],
  );
});

test('explain follows a formula, and names a top that is not enabled', async () => {
  const [state, missing, key, top] = await Promise.all([
    box.json('explain', 'state', 'rc', 'mail'),
    box.run('explain', 'state', 'rc'),
    box.run('explain', 'pillar', 'mail:server'),
    box.json('explain', 'top', 'mail'),
  ]);
  assert.deepEqual([state.value[0].target, top.value[0].facts[0].value], ['mail', 'base:mail.conf']);
  assert.match(missing.stderr, /mail\/init\.top gives it to mail, but that top is not enabled: 'qctl top.enable mail'/);
  assert.match(key.stderr, /mail\.top sets it, .* 'qctl top.enable mail pillar=True'/);
});

test("Qubes' stock formulas are found in a folder, and their absence is explained", async () => {
  const root = temporaryFolder();
  writeFiles(root, {
    'etc/minion': '',
    'salt/vault/init.top': 'base: {dom0: [{match: nodegroup}, vault], vault: [vault]}\n',
    'salt/vault/init.sls': "{% from 'qvm/template.jinja' import name %}\n{{ name }}: test.nop\n",
    'stock/qvm/template.jinja': "{% set name = 'a' %}",
    'stock/qvm/other.top': 'base: {dom0: [qvm.missing]}\n',
  });
  const lint = (...more) => qctl(['lint', '--dom0-only', '-c', 'etc', '--file-root=salt', ...more], { cwd: root });
  assert.match((await lint()).stdout, /stock formulas.*qubes-mgmt-salt-dom0-virtual-machines.*--stock-formulas/);
  assert.equal((await lint('--stock-formulas=stock')).all, 'Nothing is wrong.');
});

test('doctor answers in JSON', async () => {
  const { value } = await box.json('doctor', '--dom0-only');
  assert.deepEqual([value.ready, value.checks[0].topic, value.checks[0].level], [true, 'settings', 'ok']);
});

test("a fleet file's packages can be installed, and a disposable needs no SLS", needs('namespaces'), async () => {
  const installed = await box.sh(
    'debian-12',
    'apt-get -qq install qubes-split-ssh >&2 && dpkg-query -W qubes-split-ssh',
  );
  assert.equal(installed.stdout, 'qubes-split-ssh\t4.3.0', installed.stderr);
  const { stdout, exitCode, stderr } = await box.run('disposable', '--', 'sh', '-c', 'echo hello; exit 7');
  assert.deepEqual([stdout, exitCode], ['hello', 7], stderr);
});

test('the API has lint, diff and provision', needs('namespaces'), async () => {
  box.write({ 'srv/salt/ok.top': 'base: {dom0: [ok]}\n', 'srv/salt/ok.sls': 'sys-net: {qvm.tags: [{add: [t]}]}\n' });
  const script = `const { lint, diff, provision } = require(${JSON.stringify(path.join(PROJECT, 'dist/api.js'))});
    const ok = { formulas: 'ok' };
    (async () => console.log(JSON.stringify([(await lint({ formulas: 'mail' })).ok, (await diff(ok)).targets[0].qubes[0].tags.added,
      (await provision(ok)).ok, (await diff(ok)).differs])))();`;
  const { stdout, stderr } = await box.exec('dom0', ['node', '-e', script]);
  assert.equal(stdout, '[false,["t"],true,false]', stderr);
});
