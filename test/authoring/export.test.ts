import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { addFleet } from '../../src/authoring/export/fleet.ts';
import { readMachine } from '../../src/authoring/export/machine.ts';
import { addPackages } from '../../src/authoring/export/packages.ts';
import { ExportedTree } from '../../src/authoring/export/tree.ts';
import { toPlain, toValue } from '../../src/base/python/data.ts';
import { PyDict } from '../../src/base/python/dict.ts';
import { SECRET_NAMES } from '../../src/base/settings/secret-names.ts';
import { parseCommandLine } from '../../src/cli/command-line.ts';
import { withPlainRun } from '../../src/cli/plain-run.ts';
import { setUp } from '../../src/cli/set-up.ts';
import { variablesOf } from '../support/fleet.ts';
import { temporaryFolder } from '../support/qctl.ts';
import { changeAtRandom, command, factsOf } from '../support/random-fleet.ts';
import { sandbox } from '../support/sandbox.ts';

const FOLDERS = { fleet: { form: 'folders' } };
/** `QCTL_TEST_SEEDS=200` tries that many. In 19, the stock qubes come to lie behind a new default netvm. */
const { QCTL_TEST_SEEDS: count } = process.env;
const SEEDS = count ? Array.from({ length: Number(count) }, (_, index) => index + 1) : [19];

const filesIn = (folder) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true })
      .filter((name) => fs.statSync(path.join(folder, name)).isFile())
      .map((name) => [name, fs.readFileSync(path.join(folder, name), 'utf8')]),
  );

/** Applies a tree in this process, and gives the states that changed something. None may fail or warn. */
async function changesOf(box, folder, test = false) {
  const { env } = process;
  process.env = { ...env, ...variablesOf(box), PATH: `${box.dir}/.sandbox/bin:${env.PATH}` };
  const [setup, warnings] = [setUp(parseCommandLine([`--file-root=${folder}`])), []];
  setup.messages.write = (text) => warnings.push(text);
  const first = { fn: 'state.apply', args: [], keywords: new PyDict([['test', test]]) };
  const { outcomes } = await withPlainRun(setup, (run) => run.perform({ first })).finally(() => (process.env = env));
  const states = Object.values(toPlain(outcomes[0].value));
  assert.deepEqual([...states.filter(({ result }) => result !== true && !(test && result === null)), ...warnings], []);
  return states.filter(({ changes }) => Object.keys(changes).length > 0);
}

for (const seed of SEEDS) {
  test(`a random fleet is the same after export to a new machine, seed ${seed}`, async (t) => {
    const [old, fresh] = await Promise.all([sandbox(t, FOLDERS), sandbox(t, FOLDERS)]);
    await changeAtRandom(old, seed, 70);
    const [tree, folder] = [new ExportedTree(SECRET_NAMES), temporaryFolder()];
    addFleet(tree, await readMachine(old.admin, {}));
    tree.write(folder);
    assert.deepEqual(await changesOf(old, folder), []);
    await changesOf(fresh, folder, true);
    await changesOf(fresh, folder);
    const [made, wanted] = [await factsOf(fresh), await factsOf(old)];
    assert.deepEqual(Object.keys(made), Object.keys(wanted));
    for (const key in wanted) assert.deepEqual({ [key]: made[key] }, { [key]: wanted[key] });
  });
}

test('export writes what differs, keeps secrets in the pillar, and starts nothing', async (t) => {
  const features = { 'vm-config.api-token': 'hunter2-hunter2', motd: '{{ 7*7 }}: #x', 'service.cups': true };
  const qubes = { no: { label: 'blue', properties: { netvm: 'sys-net' }, features }, other: {} };
  const box = await sandbox(t, { fleet: { qubes } });
  await command(box, 'qvm-firewall', 'no', 'del', '--rule-no=0');
  await command(box, 'qvm-features', 'debian-12', 'supported-service.x', '{{ hostile }}');
  const folder = path.join(temporaryFolder(), 'tree');
  const exported = await box.run('export', folder, '--targets=no');
  assert.equal(exported.exitCode, 0, exported.all);
  assert.match(exported.stdout, /because the others need them: (?=.*sys-net)(?=.*debian-12)/);
  const files = filesIn(folder);
  const holding = (pattern) => Object.keys(files).filter((name) => pattern.test(files[name]));
  assert.deepEqual(holding(/hunter2/), ['_pillar/secrets.sls']);
  assert.equal(fs.statSync(`${folder}/_pillar/secrets.sls`).mode & 0o777, 0o600);
  assert.deepEqual(holding(/other|hostile|memory|created-by|os-version|default_netvm/), []);
  assert.deepEqual(box.started(), []);

  assert.equal((await box.run(`--file-root=${folder}`, 'lint')).all, 'Nothing is wrong.');
  assert.deepEqual(await changesOf(box, folder), []);
  await box.call('admin.vm.Remove', 'no');
  const made = JSON.stringify(await changesOf(box, folder));
  assert.doesNotMatch(made, /hunter2/);
  assert.equal(await box.call('admin.vm.feature.Get', 'no', 'vm-config.api-token'), 'hunter2-hunter2');
  assert.equal(await box.call('admin.vm.feature.Get', 'no', 'motd'), '{{ 7*7 }}: #x');

  const again = await box.run('export', folder);
  assert.deepEqual([again.exitCode, filesIn(folder)], [1, files]);
  assert.match(again.stderr, /is not empty/);
});

test("a template's names are checked, and its files are never read as states", () => {
  const file = (path, text) => ({ path, base64: Buffer.from(text).toString('base64') });
  const answer = {
    packages: ['git', 'g++', 'no', '{{ 7*7 }}', '--purge', 'a b', 'x\n- y', './evil.rpm', 'evil.rpm'],
    files: [
      file('/etc/apt/sources.list.d/a.list', 'deb https://example.com/ {{ x }} main\n'),
      file('/etc/apt/sources.list.d/paid.list', 'deb https://me:hunter2@example.com/ stable main\n'),
      ...['/etc/apt/keyrings/../../../../top.sls', '/etc/apt/keyrings/a.sls', '/etc/shadow'].map((at) => file(at, 'x')),
    ],
  };
  const [tree, folder] = [new ExportedTree(SECRET_NAMES), temporaryFolder()];
  addPackages(tree, 'tpl', toValue(answer));
  tree.write(folder);
  const files = filesIn(folder);
  assert.deepEqual(Object.keys(files).sort(), [
    ...['.gitignore', '_pillar/secrets-tpl.sls', '_pillar/top.sls'],
    ...['packages/tpl.sls', 'packages/tpl/etc/apt/sources.list.d/a.list', 'top.sls'],
  ]);
  assert.match(files['packages/tpl.sls'], /pkgs:\n +- git\n +- 'g\+\+'\n +- 'no'\n$/);
  assert.doesNotMatch(files['packages/tpl.sls'], /\{\{|hunter2/);
  assert.match(tree.warnings[0], /9 left out/);
  assert.throws(() => addPackages(tree, 'tpl', toValue({ packages: 'git' })), /is not a list/);
});
