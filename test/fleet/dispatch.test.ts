import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { logOf, offline, removeProgram, strays, until, verdicts } from '../support/fleet.ts';
import { needs } from '../support/needs.ts';
import { sandbox } from '../support/sandbox.ts';

const LARGE = Buffer.alloc(9_000_000, 'large file ');

const box = await sandbox(undefined, {
  fleet: {
    qubes: {
      work: offline({ tags: ['office'] }),
      mail: offline({ tags: ['office'] }),
      web: {},
      'default-mgmt-dvm': { properties: { netvm: 'sys-firewall' } },
    },
  },
  files: {
    'srv/user_pillar/top.sls': 'user: {work: [work], mail: [mail]}',
    'srv/user_pillar/work.sls': 'db_password: hunter2',
    'srv/user_pillar/mail.sls': 'greeting: for mail alone',
    'srv/salt/large.bin': LARGE,
    'srv/salt/home.sls': `
/home/user/conf: {file.managed: [makedirs: true, contents: '{{ grains.id }} {{ pillar.db_password }}']}
/home/user/large: {file.managed: [source: 'salt://large.bin']}`,
    'srv/salt/etc.sls': '/etc/qctl-test: {file.managed: [contents: x]}\n/home/qctl-test: {file.managed: [contents: x]}',
    'srv/salt/ok.sls': 'fine: test.succeed_without_changes',
    'srv/salt/bad-template.sls': `s: test.{{ 'fail' if grains.id == 'debian-12' else 'succeed' }}_without_changes`,
    'srv/salt/bad-dom0.sls': `s: test.fail_without_changes`,
    'srv/salt/only-mail.top': 'base: {mail: [ok]}',
  },
});
const inQubes = (...args) => box.run('--skip-dom0', ...args);

/** The calls and starts of one run. */
async function watched(run) {
  const [calls, started] = [box.calls().length, box.started().length];
  return { ...(await run()), calls: box.calls().slice(calls), started: box.started().slice(started) };
}

test('a qube is configured from a disposable with no network, and both are gone afterwards', async () => {
  const run = await watched(() => inQubes('--targets=work', '--show-output', 'state.apply', 'home'));
  assert.deepEqual([verdicts(run), run.exitCode], [{ work: 'OK (2 states, 2 changed)' }, 0], run.all);
  const disposable = run.started.find((name) => name !== 'work');
  assert.match(disposable, /^disp-qctl-/);
  assert.deepEqual(run.started.toSorted(), [disposable, 'work'], 'no netvm starts');
  assert.deepEqual(await strays(box), []);
  const { stdout } = await box.sh('work', 'cd "$QCTL_FOLDER_ROOT/home/user"; cat conf; sha256sum <large');
  assert.equal(stdout, `work hunter2\n${createHash('sha256').update(LARGE).digest('hex')}  -`);
  assert.match(
    logOf(box, 'work'),
    /^[\d-]+ [\d:,]+ calling 'state.apply home'...\n([\d-]+ [\d:,]+ output: .*\n)+.* exit code: 0\n$/,
  );
});

test('a qube gets its own pillar alone, and its log hides the secrets', async () => {
  const { value } = await box.json('--skip-dom0', '--targets=@tag:office', 'pillar.items');
  assert.deepEqual([value.work.db_password, value.work.greeting, value.work.master], ['hunter2', undefined, undefined]);
  assert.deepEqual([value.mail.db_password, value.mail.greeting], [undefined, 'for mail alone']);
  assert.match(logOf(box, 'work'), /db_password: \*+\n/);
  assert.doesNotMatch(logOf(box, 'work'), /hunter2/);
});

test('the jail needs no disposable, and the target needs no Node', needs('namespaces'), async (t) => {
  await box.call('admin.vm.Start', 'mail');
  t.after(() => box.call('admin.vm.Shutdown', 'mail', 'wait'));
  await removeProgram(box, 'mail', 'node');
  const run = await watched(() =>
    inQubes('--targets=mail', '--isolation=jail', 'cmd.run', 'command -v node || echo none'),
  );
  assert.match(run.stdout, /none\nmail: OK/);
  assert.deepEqual([run.started, await strays(box)], [[], ['mail']]);
});

test('a qube that no top can match is not started', async () => {
  await box.run('top.enable', 'only-mail');
  const run = await watched(() => box.run('--all', 'state.apply', 'test=True'));
  const { mail, ...others } = verdicts(run);
  assert.match(mail, /^OK/, run.all);
  assert.deepEqual([...new Set(Object.values(others))], ['SKIP (no top file matches it)']);
  assert.deepEqual(
    run.started.filter((name) => !name.startsWith('disp-')),
    ['mail'],
  );
  assert.equal(run.exitCode, 0);
});

test('a template halts before its qubes start, and netvms that were started for the run halt last', async () => {
  const run = await watched(() => inQubes('--targets=w*,debian-12,sys-net', '--exclude=work', 'state.apply', 'ok'));
  assert.deepEqual(Object.keys(verdicts(run)), ['debian-12', 'sys-net', 'web'], run.all);
  const power = run.calls.filter((call) => /Start|Shutdown/.test(call) && !call.includes('disp-'));
  assert.deepEqual(
    power.map((call) => call.replace(/admin.vm.|\+\w*/g, '')),
    [
      'Start debian-12',
      'Shutdown debian-12',
      'Start sys-net',
      'Start sys-firewall',
      'Start web',
      'Shutdown web',
      'Shutdown sys-firewall',
      'Shutdown sys-net',
    ],
  );
  assert.deepEqual(await strays(box), []);
});

test('a failed template holds its qubes back, unless the run keeps going', async () => {
  const args = ['--targets=debian-12,work', 'state.apply', 'bad-template'];
  const held = await watched(() => inQubes(...args));
  assert.match(verdicts(held)['debian-12'], /^ERROR \(1 of 1 state failed; s: Failure!/);
  assert.equal(verdicts(held).work, 'ERROR (held back: its template debian-12 failed)');
  assert.ok(!held.started.includes('work'));
  const kept = await inQubes('--keep-going', ...args);
  assert.match(verdicts(kept).work, /^OK/);
  assert.deepEqual([held.exitCode, kept.exitCode], [2, 2]);
});

test('no qube is touched after a failure in dom0, an unknown name or a glob that matches nothing', async () => {
  for (const [args, message] of [
    [['--targets=work', 'state.apply', 'bad-dom0'], /DOM0 configuration failed/],
    [['--targets=mail,wrok', 'test.ping'], /no qube 'wrok'\nDid you mean 'work'/],
    [['--targets=z*', 'test.ping'], /no qube matches 'z\*'/],
  ]) {
    const run = await watched(() => box.run(...args));
    assert.match(run.stderr, message);
    assert.deepEqual([run.exitCode, run.started], [1, []]);
  }
});

test('preloaded disposables are no targets', async (t) => {
  const qubes = { work: offline(), 'default-dvm': offline({ features: { 'preload-dispvm-max': 1 } }) };
  const preloading = await sandbox(t, { fleet: { qubes } });
  const spares = async () => Object.entries(await preloading.states()).filter(([, state]) => state === 'Paused');
  await until(async () => (await spares()).length > 0);
  const before = await spares();
  const run = await preloading.run('--skip-dom0', '--targets=work,disp*', 'test.ping');
  assert.deepEqual([verdicts(run), await spares()], [{ work: 'OK' }, before]);
});

test('notes say what Qubes would undo, and who needs a restart', async (t) => {
  await box.call('admin.vm.Start', 'mail');
  t.after(() => box.call('admin.vm.Shutdown', 'mail', 'wait'));
  const app = await inQubes('--targets=work', 'state.apply', 'etc');
  assert.match(app.all, /lost when this qube halts: \/etc\/qctl-test;/);
  const template = await inQubes('--targets=debian-12', 'state.apply', 'etc');
  assert.match(template.all, /not passed on to the qubes on this template: \/home\/qctl-test;/);
  assert.match(template.all, /restart to see the changes in debian-12: mail$/m);
});

test('notes know where states other than file.* write', needs('namespaces', 'git'), async () => {
  box.write({
    'srv/salt/tools.sls': `
clone: {git.cloned: [name: 'https://example.invalid/a.git', target: /opt/a]}
kept: {git.cloned: [name: 'https://example.invalid/a.git', target: /home/user/a]}
build: {cmd.run: [name: make, creates: /opt/b]}`,
  });
  const [app, template] = await Promise.all(
    ['work', 'debian-12'].map((name) => inQubes(`--targets=${name}`, 'state.apply', 'tools', 'test=True')),
  );
  assert.match(app.all, /lost when this qube halts: \/opt\/a, \/opt\/b;/);
  assert.match(template.all, /not passed on to the qubes on this template: \/home\/user\/a;/);
});
