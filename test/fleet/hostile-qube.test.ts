import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { execa } from 'execa';
import { HELD, logOf, offline, release, runUntil, strays, verdicts } from '../support/fleet.ts';
import { needs } from '../support/needs.ts';
import { sandbox } from '../support/sandbox.ts';
import { inTerminal } from '../support/terminal.ts';

/** Made anew, so that no file and no command line can have it from anywhere but the pillar. */
const SECRET = `s${crypto.randomUUID().replaceAll('-', '')}`;
const CONTROL = /[^\P{Cc}\n]|\p{Cf}/u;
const SHOUT = String.raw`printf 'a\033]0;title\007\033[31mb\rc\302\233d\342\200\256e\r\nf\n'`;
const FILTERED = 'a_]0;title__[31mb_c_d_e';
const GRAINS = {
  id: 'mail',
  os: '{{ 6 * 7 }}',
  role: "{% include 'pillar/mail.sls' %}",
  motd: 'x\ninjected: test.succeed_with_changes',
  theme: '../user_pillar/mail.sls',
  inner: 'pillar/mail.sls',
};

const box = await sandbox(undefined, {
  fleet: { qubes: { work: offline({ running: true }), mail: offline() } },
  files: {
    'etc/salt/minion.d/z.conf': 'pillar_roots: {user: [/srv/user_pillar], base: [/srv/salt/pillar]}',
    'srv/user_pillar/top.sls': "user: {work: [work], mail: [mail], 'id:mail': [match: grain, mail]}",
    'srv/user_pillar/work.sls': `db_password: ${SECRET}`,
    'srv/user_pillar/mail.sls': 'greeting: for mail alone',
    'srv/salt/pillar/mail.sls': 'greeting: for mail alone',
    'srv/salt/shout.sh': SHOUT,
    'srv/salt/shout.sls': `
shout: {cmd.script: [source: 'salt://shout.sh']}
{% do salt.log.warning(salt.cmd.run('sh /tmp/shout')) %}`,
    'srv/salt/relay.sls': 'work: {qvm.run: [cmd: sh /tmp/shout, flags: [pass-io, no-filter-escape-chars]]}',
    'srv/salt/ok.sls': 'ok: test.nop',
    'srv/salt/grains.sls': `
shown: {test.configurable_test_state: [comment: {{ [grains.os, grains.role] | join(' ') | yaml_encode }}]}
theme: {file.managed: [name: /tmp/theme, source: 'salt://{{ grains.theme }}']}
inner: {file.managed: [name: /tmp/inner, source: 'salt://{{ grains.inner }}']}
absolute: {file.managed: [name: /tmp/absolute, source: /srv/user_pillar/mail.sls]}
motd: {test.configurable_test_state: [comment: {{ grains.motd | yaml_encode }}]}
pillar: {test.configurable_test_state: [comment: '{{ pillar.get("greeting", "none") }}']}`,
    'srv/salt/wait.sls': `wait: {cmd.run: [name: '${HELD}']}`,
    'srv/salt/secret.sls': `
{% do salt.log.warning(pillar.db_password) %}
/etc/issue: {file.managed: [contents_pillar: db_password]}
comment {{ pillar.db_password }}: {test.configurable_test_state: [result: false, comment: {{ pillar.db_password }}]}
output: {cmd.run: [name: 'cat; cat /etc/issue >&2; false', stdin: {{ pillar.db_password }}]}`,
    'srv/salt/secret-error.sls': '{{ pillar[pillar.db_password] }}',
  },
});
const inWork = (...args) => box.run('--skip-dom0', '--targets=work', '--isolation=jail', ...args);

describe('control characters from a qube', needs('namespaces'), () => {
  before(() => box.sh('work', 'cat >/tmp/shout', { input: SHOUT }));

  test('reach no output and no log, and --force-color keeps only the colours of qctl', async () => {
    const { all } = await inWork('--show-output', '--force-color', 'state.apply', 'shout');
    const [first, ...coloured] = all.split('\x1b');
    const plain = first + coloured.map((part) => part.replace(/^\[(\d;3\d|0|2)m/, '')).join('');
    assert.ok(coloured.length > 0 && plain.includes(FILTERED) && logOf(box, 'work').includes(FILTERED), all);
    assert.doesNotMatch(plain + logOf(box, 'work'), CONTROL);
  });

  test('are replaced in JSON too, but for the CR of a CRLF', async () => {
    assert.equal(JSON.parse((await inWork('--out=json', 'cmd.run', 'sh /tmp/shout')).stdout).work, `${FILTERED}\r\nf`);
    for (const format of ['yaml', 'txt', 'nested']) {
      assert.doesNotMatch((await inWork(`--out=${format}`, 'cmd.run', 'sh /tmp/shout')).all, CONTROL);
    }
  });

  test('do not come through qvm.run', async () => {
    const { value } = await box.json('state.apply', 'relay');
    const [{ comment }] = Object.values(value.local);
    assert.ok(comment.includes(FILTERED), comment);
    assert.doesNotMatch(comment, CONTROL);
  });

  test("come from a disposable's command into a pipe, but not to a terminal", needs('tmux'), async (t) => {
    const args = ['disposable', '--isolation=jail', '--from=default-mgmt-dvm', 'ok', '--', 'sh', '-c', SHOUT];
    assert.equal((await box.run(...args)).stdout, (await execa('sh', ['-c', SHOUT])).stdout);
    const terminal = await inTerminal(t, ['--sandbox', box.dir, ...args]);
    assert.equal(await terminal.status(), 0);
    assert.ok((await terminal.scrollback()).includes(FILTERED));
    assert.deepEqual(await strays(box), ['work']);
  });
});

describe('grains that a qube has chosen', needs('namespaces'), () => {
  before(() => box.sh('work', 'mkdir -p /etc/salt; cat >/etc/salt/grains', { input: JSON.stringify(GRAINS) }));
  after(() => box.sh('work', 'rm /etc/salt/grains'));

  test("stay text, and get it no pillar file and no other qube's pillar", async () => {
    const { stdout, all } = await inWork('--out=json', 'state.apply', 'grains');
    const states = Object.fromEntries(Object.values(JSON.parse(stdout).work).map((state) => [state.__id__, state]));
    const { shown, motd, pillar, ...files } = states;
    assert.deepEqual(
      [shown.comment, motd.comment, pillar.comment],
      [`${GRAINS.os} ${GRAINS.role}`, GRAINS.motd, 'none'],
    );
    assert.deepEqual(
      Object.values(files).map(({ result }) => result),
      [false, false, false],
    );
    assert.doesNotMatch(all + (await box.sh('work', 'cat /tmp/theme /tmp/inner /tmp/absolute')).all, /for mail alone/);
  });
});

describe('a secret', needs('namespaces'), () => {
  test("is on no command line, in no environment and on no disk while a qube's states run", async () => {
    const { run } = await runUntil(box, 'work', 'wait', 'state.apply', 'wait');
    const processes = fs.readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    const places = processes.flatMap((pid) => [`/proc/${pid}/cmdline`, `/proc/${pid}/environ`]);
    // The disks of dom0 and of every qube are in the sandbox's folder. A pattern on stdin is on no command line.
    const { stdout } = await execa('grep', ['-rlsFf', '-', box.dir, ...places], { input: SECRET, reject: false });
    await release(box, 'work');
    assert.deepEqual(
      [stdout, verdicts(await run).work],
      [`${box.dir}/srv/user_pillar/work.sls`, 'OK (1 state, 1 changed)'],
    );
  });

  test('is masked in diffs, comments, output, errors and the log', async () => {
    const [states, error] = [
      await inWork('--show-output', '-l', 'debug', 'state.apply', 'secret'),
      await inWork('state.apply', 'secret-error'),
    ];
    for (const shown of [/no diff is shown/, /Comment: \*{8}\n/, /stderr:\n +\*{8}\n/, /warning \(work\): \*{8}\n/])
      assert.match(states.all, shown);
    assert.match(error.all, /\*{8}/);
    assert.ok(!(states.all + error.all + logOf(box, 'work')).includes(SECRET));
    assert.equal((await box.sh('work', 'cat /etc/issue')).stdout, SECRET);
  });
});
