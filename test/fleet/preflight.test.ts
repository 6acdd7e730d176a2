import assert from 'node:assert/strict';
import { test } from 'node:test';
import { offline, verdicts } from '../support/fleet.ts';
import { needs } from '../support/needs.ts';
import { sandbox } from '../support/sandbox.ts';
import { inTerminal } from '../support/terminal.ts';

const box = await sandbox(undefined, {
  fleet: {
    form: 'folders',
    qubes: { work: offline(), mirage: offline({ features: { qrexec: false } }), kiosk: offline({ class: 'DispVM' }) },
  },
  files: {
    'srv/salt/fine.sls': 'fine: test.succeed_with_changes',
    'srv/salt/fails.sls':
      'fails: {test.configurable_test_state: [result: false, comment: "it broke:\\n  no room\\nat all"]}',
    'srv/salt/includes.sls': 'include: [nowhere]',
    'srv/salt/yaml.sls': 'a: [',
    'srv/salt/jinja.sls': '{% if grains.os %}',
    'srv/salt/guarded.sls': "{% if grains.id != 'dom0' %}a: test.nop{% else %}b: test.nop{% endif %}",
    'srv/salt/twice.top': 'base: {dom0: [counter]}',
    'srv/salt/counter.sls': '/srv/counter: {file.managed: [contents: one]}',
  },
});
const inWork = (...args) => box.run('--skip-dom0', '--targets=work', ...args);

test('a mistake that dom0 can see starts no qube', async () => {
  const mistakes = [
    [['state.aply'], /the function 'state.aply' is not available/],
    [['state.single', 'pkg.instaled', 'vim'], /the state 'pkg.instaled' is not available/],
    [['state.top', 'nowhere.top'], /has no top file nowhere.top/],
    [['test.ping', 'twice'], /takes at most 0 arguments/],
    [['state.apply', 'fine,nowhere'], /base:nowhere was not found/],
    [['state.show_sls', 'nowhere'], /base:nowhere was not found/],
    [['state.apply', 'includes'], /base:nowhere was not found/],
    [['state.apply', 'fine', 'saltenv=nowhere'], /nowhere:fine was not found/],
    [['state.apply', 'saltenv=nowhere'], /no environment 'nowhere'/],
    [['state.apply', 'yaml'], /base:yaml.sls did not render/],
    [['state.apply', 'jinja'], /base:jinja.sls did not render/],
  ];
  for (const [args, cause] of mistakes) {
    const run = await inWork(...args);
    assert.match(verdicts(run).work, cause);
    assert.deepEqual([run.exitCode, box.started()], [1, []], args.join(' '));
  }
  for (const top of ['user: {work: [', 'user: {work: [nowhere]}']) {
    box.write({ 'srv/user_salt/top.sls': top });
    assert.match(verdicts(await inWork('state.apply')).work, /^ERROR \(user:(top.sls did not render|nowhere was not)/);
  }
  assert.deepEqual(box.started(), []);
  box.write({ 'srv/user_salt/top.sls': '' });
});

test('a qube with no qrexec agent is skipped, and not started', async () => {
  const run = await box.run('--skip-dom0', '--targets=mirage', 'test.ping');
  assert.match(verdicts(run).mirage, /^SKIP \(it has no qrexec agent/);
  assert.deepEqual([run.exitCode, box.started()], [0, []]);
});

test('the qubes that a failure in dom0 keeps from starting are listed', async () => {
  const run = await box.json('--targets=work,not-made-yet', 'state.apply', 'fails');
  assert.match(run.stderr, /^work: SKIP \(not started, as dom0 failed\)$/m);
  assert.deepEqual([run.exitCode, run.value.work, box.started()], [1, {}, []]);
});

test("a verdict holds all of a comment's lines, and the log is named", async () => {
  const run = await inWork('state.apply', 'fails');
  assert.equal(verdicts(run).work, 'ERROR (1 of 1 state failed; fails: it broke: no room; at all)');
  assert.match(run.stderr, /Log: .*mgmt-work.log/);
});

test('a change to a disposable that is halted again is said to be lost', async () => {
  const run = await box.run('--skip-dom0', '--targets=kiosk', 'state.apply', 'fine');
  assert.match(
    run.stderr,
    /note: this disposable has halted again, and its changes are lost; make them in default-dvm/,
  );
});

test('a state that both of the passes in dom0 hold keeps both results', async () => {
  const { value } = await box.json('provision', 'twice', '--then', 'counter');
  const changed = Object.values(value.local).map(({ changes }) => Object.keys(changes).length > 0);
  assert.deepEqual(changed, [true, false]);
});

test('a run for some qubes says first that dom0 gets the SLS too', async () => {
  const { stderr, stdout } = await box.run('--targets=work', 'state.apply', 'fine');
  assert.match(stderr, /^qctl: state.apply runs in dom0 first, and then in the qubes; --skip-dom0/);
  assert.match(stdout, /^local:/);
});

test('a terminal is asked before dom0 gets the same states as the qubes', needs('tmux'), async (t) => {
  const ending = async (sls, answer) => {
    const terminal = await inTerminal(t, ['--sandbox', box.dir, '--targets=work', 'state.apply', sls]);
    if (answer) {
      await terminal.shows(/No top gives fine to dom0[^]*\[y\/N\]/);
      await terminal.type(answer, 'Enter');
    }
    return /\d OK, 0 skipped/.exec(await terminal.scrollback())[0];
  };
  assert.deepEqual(
    [await ending('fine', 'n'), await ending('fine', 'y'), await ending('guarded')],
    ['1 OK, 0 skipped', '2 OK, 0 skipped', '2 OK, 0 skipped'],
  );
});

test('a dry run is honoured in dom0 and in a qube, or refused before a qube starts', async () => {
  const before = box.started().length;
  assert.match((await inWork('cmd.run', 'true', 'test=True')).stderr, /cmd.run has no dry run/);
  assert.match((await box.run('disposable', 'fine', 'Test=True', '--', 'true')).stderr, /a command has no dry run/);
  assert.equal(box.started().length, before);
  assert.match((await box.run('qvm.remove', 'mirage', 'test=True')).stdout, /would/);
  assert.equal((await box.run('qvm.check', 'mirage')).exitCode, 0);
  box.write({ 'srv/user_pillar/top.sls': 'user: {work: [freeze]}', 'srv/user_pillar/freeze.sls': 'test: True' });
  const frozen = await inWork('state.apply', 'counter');
  box.write({ 'srv/user_pillar/top.sls': '' });
  assert.match(verdicts(frozen).work, /1 would change/);
  assert.match(frozen.stderr, /this is a dry run/);
});

test('a pillar top that does not render can be disabled', async () => {
  box.write({ 'srv/user_pillar/bad.top': 'user: {dom0: [bad]}', 'srv/user_pillar/bad.sls': 'a: [' });
  await box.run('top.enable', 'bad', 'pillar=True');
  assert.match((await box.run('state.apply')).all, /bad\.sls/);
  assert.equal((await box.run('top.disable', 'bad', 'pillar=True')).exitCode, 0);
  assert.equal((await box.run('state.apply')).exitCode, 0);
});

test('saltenv= gives a qube what an enabled top assigns, and a nested run does not spoil its verdict', async () => {
  box.write({
    'srv/user_salt/u.top': 'user: {work: [u]}',
    'srv/user_salt/u.sls':
      "{% do salt['state.sls']('fine,guarded', saltenv='base') %}\n~root/.vimrc: {file.managed: [makedirs: true]}",
  });
  await box.run('top.enable', 'u');
  const run = await inWork('state.apply', 'saltenv=user', 'test=True');
  await box.run('top.disable', 'u');
  assert.match(verdicts(run).work, /^OK \(1 state, 1 would change/);
  assert.match(run.all, /lost when this qube halts: .*\.vimrc/);
});
