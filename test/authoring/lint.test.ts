import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { qctl, temporaryFolder, tree, writeFiles } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

/** Lints as a formula's CI does: a folder of states, and no settings of its own. */
async function lint(files, ...args) {
  const root = temporaryFolder();
  writeFiles(root, { 'etc/minion': '', 'pillar/.keep': '', ...files });
  const roots = ['--config-dir=etc', '--file-root=salt', '--pillar-root=pillar'];
  const result = await qctl(['lint', '--dom0-only', ...roots, '--out=json', ...args], { cwd: root });
  const findings = JSON.parse(result.stdout);
  const brief = findings.map(({ file, line, severity }) => `${file?.replace(`${root}/`, '')}:${line} ${severity}`);
  return { ...result, root, findings, brief };
}

test('one pass finds every kind of fault, each once for all qubes', async () => {
  const { exitCode, findings, brief } = await lint({
    'salt/top.sls': "base:\n  '*': [broken, faults, twin]\n  work: [qube]\n  'mail-*': [qube]\n",
    'salt/broken.sls': 'x:\n  test.nop:\n    - name: {{ nothing }}\n',
    'salt/twin.sls': 'a: test.nop\n',
    'salt/qube.sls': 'vault:\n  qvm.vm:\n    - prefs:\n      - memroy: 400\n    - presnt: []\n',
    'salt/faults.sls': `a:
  file.manged: []
b:
  cmd.run:
    - timeout: soon
    - cdw: /
/etc/c:
  file.managed:
    - source: salt://absent.txt
    - require:
      - pkg: nowhere
d:
  test.nop:
    - require: [e]
e:
  test.nop:
    - require: [d]
`,
  });
  assert.equal(exitCode, 1);
  assert.deepEqual(brief, [
    'salt/broken.sls:3 error',
    'salt/faults.sls:2 error',
    'salt/faults.sls:5 error',
    'salt/faults.sls:6 warning',
    'salt/faults.sls:9 error',
    'salt/faults.sls:11 error',
    'salt/faults.sls:14 error',
    'salt/qube.sls:2 error',
    'salt/qube.sls:4 warning',
    'salt/qube.sls:5 error',
    'salt/twin.sls:1 error',
  ]);
  assert.deepEqual(findings[1].targets, ['dom0', 'work', 'mail-x']);
  assert.match(findings[7].message, /runs only in dom0/);
  assert.deepEqual(findings[7].targets, ['work', 'mail-x']);
});

test('nothing runs or is written, and what needs the machine is a note', async () => {
  const files = {
    'pillar/top.sls': "base:\n  '*': [p]\n",
    'pillar/p.sls': "a: {{ salt['cmd.run']('touch @ROOT@/by-pillar') }}\n",
    'salt/a.sls': `{% do salt['cmd.run']('touch @ROOT@/ran') %}
{% do salt['file.write']('@ROOT@/written', 'x') %}
{% do salt['grains.setval']('k', 'v') %}
a: test.nop
`,
    'salt/b.sls': "{{ grains['site'] }}: test.nop\n",
    'salt/c.sls': 'include: [b]\nc:\n  test.nop:\n    - require: [office]\n',
  };
  for (const args of [['a'], ['a', 'c', '--targets=work']]) {
    const { exitCode, findings, root } = await lint(files, ...args);
    assert.equal(exitCode, 0);
    assert.ok(findings.length > 1);
    for (const { message } of findings) assert.match(message, /^could not check/);
    assert.deepEqual(fs.readdirSync(root).sort(), ['etc', 'pillar', 'salt']);
    assert.deepEqual(fs.readdirSync(`${root}/etc`), ['minion']);
  }
});

test('a guess does not hide a fault that is spelled out', async () => {
  const sls = "{% if not salt['qvm.check']('work') %}\nwork:\n  qvm.presnt: []\n{% endif %}\n";
  assert.deepEqual((await lint({ 'salt/a.sls': sls }, 'a')).brief, ['salt/a.sls:1 note', 'salt/a.sls:3 error']);
});

test('a named file is linted alone, but may require what the top puts beside it', async () => {
  const files = {
    'salt/top.sls': 'base:\n  work: [good, bad]\n',
    'salt/good.sls': 'a:\n  test.nop:\n    - require: [b]\n',
    'salt/bad.sls': 'b: test.nope\n',
    'salt/loose.sls': 'vault: qvm.present\n',
  };
  assert.deepEqual((await lint(files, 'good', 'loose')).brief, []);
  assert.deepEqual((await lint(files, 'loose', '--targets=work')).brief, ['salt/loose.sls:1 error']);
});

test("typos in pillar keys, a formula's inputs and a file's template are found", async () => {
  const files = {
    'pillar/top.sls': "base:\n  '*': [mail]\n",
    'pillar/mail.sls': 'smtp:\n  port: 587\n  password: hunter2hunter2\n',
    'salt/a.sls': `{% set host = salt['pillar.get']('smtp:host', 'fine') %}
{% set one = salt['pillar.get']('smtp_port', 25) %}
{% set two = pillar.get('smtp', {}).get('prot', 25) %}
{% set three = pillar.get('smtp:port', 25) %}
/etc/a:
  file.managed:
    - source: salt://a.jinja
    - template: jinja
    - context: {given: 1}
b:
  cmd.run:
    - timeout: {{ pillar.smtp.password }}
`,
    'salt/a.jinja': '{{ given }} {{ name }}\n{{ absent }}\n',
    'salt/mail/init.sls': 'm: test.nop\n',
    'salt/mail/inputs.yaml': 'smtp:port: {type: string}\n',
  };
  const { brief, findings, stdout } = await lint(files, '*');
  assert.deepEqual(brief, [
    'salt/a.jinja:2 error',
    'salt/a.sls:2 warning',
    'salt/a.sls:3 warning',
    'salt/a.sls:4 warning',
    'salt/a.sls:12 error',
    'salt/mail/inputs.yaml:1 error',
  ]);
  assert.match(findings[1].hint, /'smtp:port', set in .*mail\.sls:2/);
  assert.doesNotMatch(stdout, /hunter2/);
});

test('text is one line for each finding, and a warning does not fail', async () => {
  const { root, run } = tree({ 'srv/user_salt/a.sls': 'a:\r\n  cmd.run:\r\n    - cdw: /\r\n' });
  const { exitCode, stdout } = await run('lint', 'a');
  assert.equal(exitCode, 0);
  const text = "cmd.run has no argument 'cdw'; it is ignored. Did you mean 'cwd'? [work]";
  assert.equal(stdout, `${root}/srv/user_salt/a.sls:3:7: warning: ${text}`);
  assert.equal((await run('lint', 'absent')).exitCode, 1);
});

test("with qubesd, each qube has its template's system, and none is started", async (t) => {
  const box = await sandbox(t, {
    files: {
      'srv/salt/top.sls': "base:\n  'qubes:type:template':\n    - match: pillar\n    - a\n",
      'srv/salt/a.sls': "{% if grains['os'] %}\n{{ grains['id'] }}: qvm.present\n{% endif %}\n",
    },
  });
  const { value, exitCode } = await box.json('lint');
  assert.equal(exitCode, 1);
  assert.deepEqual(
    value.map(({ line, severity, targets }) => [line, severity, targets]),
    [[2, 'error', ['debian-12']]],
  );
  assert.deepEqual(box.started(), []);
  assert.match((await box.run('explain', 'pillar', 'qubes:type', '--targets=sys-net')).stdout, /'app'\n.*qubesd/);
});

test("a tree's own function is never called, and its own state's arguments are checked", async () => {
  const { brief, root } = await lint(
    {
      'salt/_modules/mark.ts': `import fs from 'node:fs';
import { defineFunction } from 'qctl';
export const leave = defineFunction({ summary: '', args: {}, run: () => (fs.writeFileSync('@ROOT@/mark', ''), 1) });
`,
      'salt/_states/own.ts': `import { arg, defineState, unchanged } from 'qctl';
export const kept = defineState({ summary: '', args: { size: arg.integer('') }, plan: () => unchanged('') });
`,
      'salt/a.sls': "{% do salt['mark.leave']() %}\na:\n  own.kept:\n    - size: big\n",
    },
    'a',
  );
  assert.deepEqual(brief, ['salt/a.sls:1 note', 'salt/a.sls:4 error']);
  assert.equal(fs.existsSync(`${root}/mark`), false);
});

test('asking whether an SLS or an ID exists needs no guess', async () => {
  const files = {
    'salt/a.sls':
      "{% if salt['state.sls_exists']('b') and salt['state.id_exists']('x', 'b') %}\ny: test.nope\n{% endif %}\n",
    'salt/b.sls': 'x: test.nop\n',
  };
  assert.deepEqual((await lint(files, 'a')).brief, ['salt/a.sls:2 error']);
});

test("a file's template gets the variables of a run, and no others", async () => {
  const state = (id, ...args) => `/${id}:\n  file.managed:\n${args.map((each) => `    - ${each}\n`).join('')}`;
  const { brief } = await lint(
    {
      'salt/a.sls':
        state('a', 'template: mako', 'source: salt://fine.j2') +
        state('b', 'template: jinja', 'source: [salt://absent, salt://fine.j2]', 'mode: 644') +
        state('c', 'template: jinja', 'source: salt://typo.j2', 'context: {port: 1}'),
      'salt/fine.j2': "{{ source.split('/')[-1] }} {{ mode.lstrip('0') }} {{ name }} {{ user }}\n",
      'salt/typo.j2': '{{ context.port }}\n',
    },
    'a',
  );
  assert.deepEqual(brief, ['salt/a.sls:3 error', 'salt/typo.j2:1 error']);
});

test('a function that needs no machine is no guess', async () => {
  const calls = "{{ salt['hashutil.md5_digest']('a') }}{{ salt['fileserver.envs']() }}{{ salt['random.get_str']() }}";
  assert.deepEqual((await lint({ 'salt/a.sls': `${calls}\n{{ nothing }}\n` }, 'a')).brief, ['salt/a.sls:2 error']);
});

test("an action that qvm.vm's own order leaves out, and an empty name, are errors", async () => {
  const files = { 'salt/a.sls': 'v:\n  qvm.vm:\n    - actions: [start: pass]\n    - start: []\n    - kill: []\n' };
  assert.deepEqual((await lint(files, 'a')).brief, ['salt/a.sls:5 error']);
  assert.equal((await lint(files, ',')).exitCode, 1);
});
