import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { qctl, temporaryFolder, writeFiles } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

const top = (targets) => JSON.stringify({ base: targets });
const FOLDERS = 'form: folders\n';

/** Starts `qctl test` on these files. Its sandboxes are made in `temporary`. */
function start(files, args = []) {
  const [root, temporary] = [temporaryFolder(), temporaryFolder()];
  writeFiles(root, files);
  return { root, temporary, child: qctl(['test', `--file-root=${root}`, ...args], { env: { TMPDIR: temporary } }) };
}

async function tested(files, args = []) {
  const { root, temporary, child } = start(files, ['--out=json', ...args]);
  const result = await child;
  assert.deepEqual(fs.readdirSync(temporary), []);
  return { ...result, root, ...JSON.parse(result.stdout) };
}

test('expectations are checked in a qube that only the top names, and each miss is explained', async () => {
  const { exitCode, tests, stderr, root } = await tested({
    'mail/init.top': top({ work: ['mail'], 'none-*': ['mail'], 'I@role:none': ['mail'] }),
    'mail/init.sls': `/home/user/rc:
      file.managed:
        - contents: {{ pillar.password }} on {{ grains.id }}
        - mode: '0640'`,
    'mail/mark.sls': 'work: {qvm.vm: [{tags: [{add: [mail]}]}, {features: [{enable: [service.cups]}]}]}',
    'mail/test.yaml': `then: mail.mark
pillar: {password: swordfish}
expect:
  work:
    - {file: /home/user/rc, is: swordfish on work, mode: 0640}
    - {file: /home/user/other, absent: true}
    - {property: label, is: red}
    - {feature: service.cups, is: true}
    - {tag: mail}
    - {file: /home/user/rc, contains: vault, lacks: work, mode: 0600}
    - {file: /home/user/rc, absent: true}
    - {file: /home/user/other}
    - {property: label, is: blue}
    - {tag: mail, absent: true}
    - {feature: service.cusp}
  wrok: [{tag: mail}]`,
  });
  const [{ verdict, expectations, problems, notes }] = tests;
  assert.deepEqual([exitCode, verdict, expectations], [1, 'fail', { met: 5, total: 12 }]);
  assert.deepEqual(
    problems.map(({ location, wanted, found, detail }) => [location.line, wanted, found, detail].filter(Boolean)),
    [
      [10, 'mode 0600', 'mode 0640'],
      [10, 'text that contains "vault"', '"******** on work\\n"'],
      [10, 'text without "work"', '"******** on work"'],
      [11, 'nothing there', 'a file'],
      [12, 'that it exists', 'nothing there'],
      [13, '"blue"', '"red"'],
      [14, 'no such tag', 'it is set'],
      [15, 'that it is set', 'no such feature', "Did you mean 'service.cups'?"],
      [16, "Did you mean 'work'?"],
    ],
  );
  assert.match(
    notes.join('\n'),
    /nothing creates the qube work[^]*no qube matches 'none-\*'[^]*no qube matches 'I@role:none'/,
  );
  assert.ok(stderr.includes(`${root}/mail/test.yaml:13:8: work: the property label is not as expected`), stderr);
});

test('a failure and a second change name their states, and each variant has a fresh sandbox', async () => {
  const { exitCode, passed, tests, stderr } = await tested({
    'moody.sls': `{% set mood = pillar.get('mood', 'calm') %}
/etc/{{ mood }}: {file.managed: [{contents: x}]}
{% if mood == 'restless' %}fidget: test.succeed_with_changes{% endif %}
{% if mood == 'angry' %}sulk: test.fail_without_changes{% endif %}`,
    'moody.test.yaml': `variants:
  restless:
    pillar: {mood: restless}
    expect: {dom0: [{file: /etc/calm, absent: true}]}
  angry:
    pillar: {mood: angry}`,
  });
  assert.deepEqual([exitCode, passed], [1, false]);
  assert.deepEqual(
    tests.map(({ variant, verdict, problems }) => [variant, verdict, ...problems.map((one) => [one.kind, one.state])]),
    [
      [null, 'pass'],
      ['restless', 'fail', ['changed', 'fidget']],
      ['angry', 'fail', ['failed', 'sulk']],
    ],
  );
  assert.match(stderr, /^1 of 3 passed\. Failed: moody \(restless\), moody \(angry\)\.$/m);
});

test('what plain folders cannot run is no pass, and their roots stay as they were', async () => {
  const { exitCode, tests, root } = await tested({
    'check.top': top({ dom0: ['check'] }),
    'check.sls': "{% do salt['top.enable']('check') %}\nnothing: test.nop",
    'check.test.yaml': "fleet: fleet.yaml\nexpect: {dom0: [{command: 'true'}]}",
    'run.top': top({ dom0: ['run'] }),
    'run.sls': 'id: cmd.run',
    'run.test.yaml': 'fleet: fleet.yaml',
    'fleet.yaml': FOLDERS,
  });
  assert.deepEqual([exitCode, ...tests.map(({ verdict }) => verdict)], [1, 'incomplete', 'incomplete']);
  assert.equal(tests[0].problems[0].message, "the command 'true' needs root");
  assert.equal(tests[1].problems[0].message, 'id (cmd.run) needs root');
  assert.equal(fs.existsSync(`${root}/_tops`), false);
});

test('as root, commands run in the qube, and no state reaches the real roots', needs('namespaces'), async () => {
  const { exitCode, all, root } = await tested({
    'tools/init.top': top({ dom0: ['tools.dom0'], 'tpl-tools': ['tools'] }),
    'tools/dom0.sls': '@ROOT@/written: file.managed',
    'tools/init.sls': 'echo made > /etc/made: {cmd.run: [{creates: /etc/made}]}',
    'tools/test.yaml': `expect:
  tpl-tools:
    - {command: cat /etc/made, is: made}
    - {command: id -un; exit 3, user: user, status: 3, contains: user}`,
  });
  assert.equal(exitCode, 0, all);
  assert.equal(fs.existsSync(`${root}/written`), false);
});

test("under --sandbox, that sandbox's settings, roots and enabled pillar are tested, and left alone", async (t) => {
  const box = await sandbox(t, {
    files: {
      'etc/salt/minion.d/own.conf': 'shade: green\ntest: True\n',
      'srv/elsewhere/paint/init.top': 'user: {dom0: [paint]}',
      'srv/elsewhere/paint/init.sls': `/srv/user_salt/paint/made:
        file.managed: [{contents: "{{ salt['config.get']('shade') }} {{ pillar.thing }}"}]`,
      'srv/elsewhere/paint/test.yaml': 'expect: {dom0: [{file: /srv/user_salt/paint/made, is: green door}]}',
      'srv/user_pillar/thing.top': 'user: {dom0: [thing]}',
      'srv/user_pillar/thing.sls': 'thing: door',
      'srv/user_salt/top.sls': '',
    },
  });
  fs.symlinkSync('../elsewhere/paint', `${box.dir}/srv/user_salt/paint`);
  await box.run('top.enable', 'thing', 'pillar=True');
  const { exitCode, stdout, all } = await box.run('test');
  assert.equal(exitCode, 0, all);
  assert.match(stdout, /^paint: PASS \(.*1 of 1 expectation met\)\n\n1 of 1 passed\.$/m);
  assert.equal(fs.existsSync(`${box.dir}/srv/elsewhere/paint/made`), false);
});

test('a typo in a top or in a fleet file is reported at its line', async () => {
  const { tests, root } = await tested({
    'a.top': 'base:\n  dom0: [a]\n  notse: [a]',
    'a.sls': 'notes: {qvm.present: [{label: red}]}',
    'b.sls': '',
    'b.test.yaml': 'fleet: fleet.yaml',
    'fleet.yaml': '\nqubse: {}',
  });
  assert.match(tests[0].problems[0].message, /a\.top:3:3: the top names the qube 'notse'[^]*Did you mean 'notes'/);
  assert.ok(tests[1].problems[0].message.startsWith(`${root}/fleet.yaml:2:1: the fleet has no key 'qubse'`));
});

test('Ctrl-C ends a test at once, and its sandbox is destroyed', async () => {
  const { child, temporary } = start({
    'slow.top': top({ dom0: ['slow'], slow: ['slow'], absent: ['slow'] }),
    'slow.sls': 'nothing: test.nop',
    'slow.test.yaml': 'fleet: fleet.yaml',
    'fleet.yaml': 'qubes: {slow: {}}\nboot_delay: 50',
  });
  child.stdout.on('data', (chunk) => /stands in/.test(chunk) && child.kill('SIGINT'));
  const { exitCode, stdout } = await child;
  assert.equal(exitCode, 130);
  assert.match(stdout, /^slow: INCOMPLETE/m);
  assert.deepEqual(fs.readdirSync(temporary), []);
});

test('where nothing can be tested, the JSON says why', async () => {
  const { exitCode, passed, errors } = await tested({});
  assert.deepEqual([exitCode, passed], [1, false]);
  assert.match(errors[0], /no formula has a top file/);
});

test("with no Salt set-up the current folder is the root, and an SLS goes where the tree's top gives it", async () => {
  const [here, machine] = [temporaryFolder(), temporaryFolder()];
  writeFiles(here, { 'top.sls': top({ vault: ['plain'] }), 'plain.sls': 'nothing: test.nop' });
  // An empty folder stands for a machine with no /etc/salt and no /srv.
  const { exitCode, stdout, all } = await qctl(['test', 'plain'], { cwd: here, env: { QCTL_FOLDER_ROOT: machine } });
  assert.equal(exitCode, 0, all);
  assert.deepEqual(stdout.match(/\S+ run .*/g), [
    'first run   vault: 1 state, 0 changed',
    'second run  vault: 1 state, 0 changed',
  ]);
});
