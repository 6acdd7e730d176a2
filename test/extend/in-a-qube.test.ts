import assert from 'node:assert/strict';
import { test } from 'node:test';
import { logOf, offline, verdicts } from '../support/fleet.ts';
import { needs } from '../support/needs.ts';
import { inRunOrder } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';
import { examplesOf, inBase } from './examples.ts';

const box = await sandbox(undefined, {
  fleet: { qubes: { work: offline(), other: offline() } },
  files: {
    ...examplesOf('extending.md', 'srv/salt'),
    ...examplesOf('inputs.md', 'srv/salt'),
    ...inBase({
      'all.sls': "include: [notes.latest, mail]\n{{ salt['noisy.login']() }}: test.nop",
      'mail/init.top': 'base: {dom0: [mark], work: [mail], other: [mail]}',
      'mark.sls': 'work: {qvm.tags: [add: [marked]]}',
      '_modules/noisy.ts': `console.log('loaded');
        export const login = defineFunction({ summary: 'S', args: {}, run(_, { pillar }) {
          process.stdout.write(pillar.mail.login);
          return 'done';
        } });`,
    }),
    'srv/pillar/_tops/base/site.top': "base: {'*': [site]}",
    'srv/pillar/site.sls': `notes: {folder: /home/user/notes, topics: [a]}
mail:
  server: mx
  login: alice-x
  port: {{ 'smtp' if grains.id == 'other' else 25 }}`,
  },
});

for (const isolation of ['dispvm', 'jail']) {
  test(
    `a qube's TypeScript runs in its ${isolation} worker alone`,
    isolation === 'jail' ? needs('namespaces') : {},
    async () => {
      const { value, stderr, all } = await box.json(
        `--isolation=${isolation}`,
        '--skip-dom0',
        '--targets=work',
        'state.apply',
        'all',
      );
      const results = inRunOrder(value.work);
      assert.deepEqual(
        results.map(({ result }) => result),
        [true, true, true, true],
        all,
      );
      assert.equal(results[2].comment, '******** at mx:25');
      assert.deepEqual(stderr.match(/^.*noisy.*$/gm), [
        'warning (work): noisy.ts: loaded',
        'warning (work): noisy.ts: ********',
      ]);
      assert.doesNotMatch(all + logOf(box, 'work'), /alice-x/);
    },
  );
}

test("one qube's wrong input stops the run before dom0 or any qube is changed", async () => {
  const started = box.started().length;
  for (const args of [
    ['provision', 'mail'],
    ['--targets=work,other,new', 'state.apply', 'mail,mark'],
  ]) {
    const run = await box.run(...args);
    assert.equal(run.exitCode, 1);
    assert.deepEqual(Object.keys(verdicts(run)), ['other'], run.all);
    assert.match(run.all, /inputs\.yaml:6:1: the input 'mail:port'[^]*site\.sls:5[^]*Nothing was applied/);
  }
  assert.doesNotMatch(await box.call('admin.vm.tag.List', 'work'), /marked/);
  assert.equal(box.started().length, started);
});

test("a worker finds the wrong input of an included formula, with the pillar's line", async () => {
  const run = await box.run('--skip-dom0', '--targets=other', 'state.apply', 'all');
  assert.match(verdicts(run).other, /^ERROR \(the input 'mail:port' must be an integer/);
  assert.match(run.all, /is set in \S+site\.sls:5/);
});
