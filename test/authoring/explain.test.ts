import assert from 'node:assert/strict';
import { test } from 'node:test';
import { execa } from 'execa';
import { MINION, tree } from '../support/qctl.ts';

async function explained(files, ...args) {
  const { root, run } = tree(files);
  const result = await run('explain', ...args);
  return { ...result, text: result.stdout.replaceAll(root, '') };
}

test('config: the winner, what it overrode, and the files that nobody reads', async () => {
  const files = {
    'etc/salt/minion': `hash_type: md5\n${MINION}`,
    'etc/salt/minion.d/z.conf': '\nhash_type: sha512\n',
    'etc/salt/minion.d/old.yaml': 'hash_type: sha224\n',
    'etc/salt/master.d/a.conf': 'hash_type: sha1\n',
  };
  const { text } = await explained(files, 'config', 'hash_type');
  assert.match(text, /hash_type = 'sha512'\n +set in \/etc\/salt\/minion.d\/z.conf:2\n/);
  assert.match(text, /overrode 'md5' from \/etc\/salt\/minion:1\n +overrode 'sha256' from the defaults/);
  assert.match(text, /ignored: \/etc\/salt\/master.d\/a.conf:1: .*without a master/);
  assert.match(text, /ignored: \/etc\/salt\/minion.d\/old.yaml:1/);
  const byFlag = await explained(files, 'config', 'file_roots:base', '--file-root=out');
  assert.match(byFlag.text, /set in the command line\n +overrode \['\/srv\/salt'\] from \/etc\/salt\/minion:6/);
  const typo = await explained(files, 'config', 'hash_typ');
  assert.equal(typo.exitCode, 1);
  assert.match(typo.stderr, /Did you mean 'hash_type'/);
});

const PILLAR = {
  'srv/pillar/top.sls': "base:\n  '*': [a]\n  mail: [b]\n",
  'srv/pillar/a.sls': 'app:\n  packages: [vim]\n  password: first-secret\n  pin: 12\n',
  'srv/pillar/b.sls': 'app:\n  password: second-secret\n  packages: [mutt]\n',
  'srv/salt/app/inputs.yaml': 'app:pin: {type: integer, secret: true}\napp:port: {type: integer, default: 25}\n',
};

test('pillar: a list that replaced a list, and lists that stack', async () => {
  const { text } = await explained(PILLAR, 'pillar', 'app:packages', '--targets=mail');
  assert.match(text, /\['mutt'\]\n +set in \/srv\/pillar\/b.sls:3\n +overrode \['vim'\] from \/srv\/pillar\/a.sls:2/);
  assert.match(text, /pillar_merge_lists/);
  const stacking = { ...PILLAR, 'etc/salt/minion.d/a.conf': 'pillar_merge_lists: True\n' };
  const stacked = await explained(stacking, 'pillar', 'app:packages', '--targets=mail');
  assert.match(stacked.text, /'vim' is from \/srv\/pillar\/a.sls:2\n +'mutt' is from \/srv\/pillar\/b.sls:3/);
  assert.match((await explained(PILLAR, 'pillar', 'app:port')).text, /= 25\n.*inputs.yaml:2/);
  assert.match((await explained(PILLAR, 'pillar', 'app:pakages')).stderr, /Did you mean 'app:packages'/);
});

test('pillar: secrets are masked, the overridden ones too', async () => {
  const { stdout } = await explained(PILLAR, 'pillar', 'app', '--targets=mail', '--out=json');
  const facts = Object.fromEntries(JSON.parse(stdout)[0].facts.map((fact) => [fact.key, fact]));
  assert.doesNotMatch(stdout, /-secret/);
  assert.equal(facts['app:password'].overrode[0].value, '********');
  assert.equal(facts['app:pin'].value, '********');
});

test('top: the entry that matched, a hidden section, and a git branch', async () => {
  const { root, run } = tree({
    'etc/salt/minion.d/git.conf': 'fileserver_backend: [roots, gitfs]\ngitfs_remotes: ["file://@ROOT@/repo"]\n',
    'srv/salt/top.sls': "base:\n  'ma*': [one]\n  other: [two]\nuser:\n  mail: [three]\n",
    'srv/user_salt/top.sls': 'user:\n  mail: [hidden]\n',
    'repo/top.sls': 'trial:\n  mail: [four]\n',
  });
  const script = 'git init -qb trial && git add . && git -c user.name=a -c user.email=a@b commit -qm a';
  await execa('sh', ['-c', script], { cwd: `${root}/repo` });
  const text = (await run('explain', 'top', 'mail')).stdout.replaceAll(root, '');
  assert.match(text, /'base:one'\n +set in \/srv\/salt\/top.sls:2\n +'ma\*' in .* matches/);
  assert.match(text, /'trial:four'\n[^]*git branch or tag 'trial'/);
  assert.match(text, /ignored: \/srv\/user_salt\/top.sls:1: this 'user' section is ignored/);
  assert.doesNotMatch(text, /two/);
});

test('state: what extend, use and require_in did to its arguments', async () => {
  const files = {
    'srv/salt/top.sls': 'base:\n  mail: [b]\n',
    'srv/salt/a.sls': `model:
  file.managed:
    - user: mail
conf:
  file.managed:
    - mode: '0644'
    - use: [file: model]
first:
  test.nop:
    - require_in: [file: conf]
`,
    'srv/salt/b.sls': "include: [a]\nextend:\n  conf:\n    file.managed:\n      - mode: '0600'\n",
  };
  const { text } = await explained(files, 'state', 'conf');
  assert.match(text, /^state conf of base:a \(\/srv\/salt\/a.sls:4\), for mail:/);
  assert.match(text, /mode = '0600'\n +set in \/srv\/salt\/b.sls:5\n +overrode '0644' from .*a.sls:6\n +by extend/);
  assert.match(text, /user = 'mail'\n.*a.sls:3\n +taken from 'model' by use/);
  assert.match(text, /added by the require_in of 'first'/);
  assert.match((await explained(files, 'state', 'conf', 'a')).text, /mode = '0644'/);
  assert.match((await explained(files, 'state', 'cnof')).stderr, /Did you mean 'conf'/);
});

test('pillar: secret numbers, a None that a default replaces, and keys in odd places', async () => {
  const files = {
    ...PILLAR,
    'srv/pillar/a.sls':
      'app:\n  password: 1234.5\n  tokens: [123]\n  port:\n  users:\n    - a: 1\n    - b: 2\n"x:y": 3\n',
  };
  const { facts } = JSON.parse((await explained(files, 'pillar', 'app', '--out=json')).stdout)[0];
  assert.deepEqual([facts[0].value, facts[1].value], ['********', ['********']]);
  assert.match(facts[2].notes[0], /default 25 from .*inputs.yaml:2/);
  assert.match((await explained(files, 'pillar', 'app:users:b')).text, /a.sls:7/);
  assert.match((await explained(files, 'pillar', 'x:y')).text, /x:y = 3/);
});

test('state: a top that does not render is named as the cause', async () => {
  const { stderr } = await explained({ 'srv/salt/top.sls': 'base: {{ oops }}\n' }, 'state', 'conf');
  assert.match(stderr, /top.sls:1:\d+: 'oops' is undefined/);
});

test('pillar: pillar= overrides the files, and not itself', async () => {
  const { text } = await explained(PILLAR, 'pillar', 'app:packages', 'pillar={"app": {"packages": ["ed"]}}');
  assert.match(text, /set in the command line\n +overrode \['vim'\] from \S+a.sls:2\n/);
  assert.doesNotMatch(text, /overrode \['ed'\]/);
});
