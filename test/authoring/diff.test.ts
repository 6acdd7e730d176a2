import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { qctl } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

const box = await sandbox(undefined, {
  fleet: { qubes: { work: { label: 'blue', properties: { netvm: '' } } } },
  files: {
    'etc/salt/minion.d/jail.conf': 'qctl_isolation: jail\n',
    'srv/salt/ssh/init.top':
      "base:\n  dom0: [ssh.create]\n  vault: [ssh.vault]\n  'I@qubes:tags:ssh-client': [ssh.client]\n",
    'srv/salt/ssh/create.sls': `
vault:
  qvm.vm:
    - present: [{label: black}]
    - prefs: [{netvm: none}, {memory: 300}]
    - service: [{enable: [ssh-agent]}]
client: {qvm.tags: [{name: work}, {add: [ssh-client]}]}
rules: {qvm.firewall: [{name: work}, {set: [action=drop]}]}
up: {qvm.start: [{name: work}]}
down: {qvm.shutdown: [{name: work}]}
`,
    'srv/salt/ssh/vault.sls': "/home/user/{{ pillar['qubes']['template'] }}: {file.managed: [{contents: x}]}\n",
    'srv/salt/ssh/client.sls': `
/etc/ssh.sh: {file.managed: [{contents: export SOCK=vault}, {mode: '0755'}]}
/home/user/key: {file.managed: [{contents_pillar: password}]}
`,
    'srv/salt/ssh/last.sls': 'vault: {qvm.tags: [{add: [ready]}]}\n',
  },
});
const SECRET = 'pillar={"password": "open sesame"}';

test('diff shows qubes, the files that a new tag brings, and the states of a new qube', async () => {
  const { value, exitCode, all } = await box.json('diff', 'ssh', '--then=ssh.last', SECRET);
  assert.equal(exitCode, 3, all);
  const [vault, work] = value.local.qubes;
  assert.deepEqual(
    [vault.action, vault.properties.map((each) => `${each.name}=${each.new}`), vault.features, vault.tags.added],
    [
      'create',
      ['label=black', 'memory=300', 'netvm=null'],
      [{ name: 'service.ssh-agent', old: null, new: '1' }],
      ['ready'],
    ],
  );
  assert.deepEqual([work.tags.added, work.rules], [['ssh-client'], { old: ['action=accept'], new: ['action=drop'] }]);
  assert.deepEqual(
    value.local.always.map(({ id }) => id),
    ['up', 'down'],
  );
  assert.deepEqual(
    [value.vault.status, value.vault.wouldGet.sls, value.vault.wouldGet.states.map(({ name }) => name)],
    ['new', ['ssh.vault'], ['/home/user/debian-12']],
  );
  const [script, key] = value.work.files;
  assert.deepEqual([script.action, script.attributes], ['create', { mode: '0755' }]);
  assert.match(script.diff, /^\+export SOCK=vault$/m);
  assert.match(key.diff, /holds a secret/);
  assert.match(value.work.notes[0], /lost when this qube halts: \/etc\/ssh\.sh/);
  assert.doesNotMatch(all, /sesame/);
  assert.equal('vault' in (await box.states()), false);
  assert.doesNotMatch(await box.call('admin.vm.tag.List', 'work'), /ssh-client/);
});

test('a dry run names a qube that dom0 would create', async () => {
  const { stdout, exitCode } = await box.run('provision', 'ssh', '--targets=vault', 'test=True');
  assert.equal(exitCode, 0);
  assert.match(stdout, /^vault: SKIP \(new: dom0 would create it, and it would get ssh\.vault\)$/m);
  const named = await box.run('--targets=vault', 'state.apply', 'ssh.create', 'test=True');
  assert.match(named.stdout, /^vault: SKIP \(new: .* would get ssh\.create\)$/m);
});

test('diff exits 0 for states that always run, 3 for a difference and 2 for a failure', async () => {
  const root = path.join(path.dirname(box.dir), 'tree');
  const file = path.join(root, 'out');
  fs.mkdirSync(root);
  fs.writeFileSync(path.join(root, 'top.sls'), "base: {'*': [s]}\n");
  fs.writeFileSync(file, 'old\n');
  const diff = (sls) => {
    fs.writeFileSync(path.join(root, 's.sls'), sls);
    return qctl(['--dom0-only', '-c', root, '--file-root', root, '--pillar-root', box.dir, 'diff']);
  };
  const always = `date: cmd.run\n${file}: file.touch\nafter: {cmd.run: [{onchanges: [{file: ${file}}]}]}\n`;
  const same = await diff(always);
  assert.deepEqual([same.exitCode, same.stdout.split('\n').length], [0, 2], same.all);
  assert.match(same.stdout, /^3 states would always run: date in dom0/);

  const differs = await diff(
    `date: cmd.run\nid: {cmd.run: [{creates: ${file}.x}]}\n${file}: {file.append: [{text: new}]}`,
  );
  assert.equal(differs.exitCode, 3);
  assert.match(
    differs.stdout,
    /~ file \S+out\n +@@.*\n +old\n +\+new\n {2}~ cmd\.run id: .*\n\n1 state would always run/,
  );

  const failed = await diff('broken: test.fail_without_changes\n');
  assert.deepEqual([failed.exitCode, /^dom0: ERROR/.test(failed.stdout)], [2, true]);
});
