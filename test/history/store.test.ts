import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { toDict } from '../../src/base/python/data.ts';
import { findSite } from '../../src/cli/site.ts';
import { lastOutcomes, notePutBack, wasPutBackSince } from '../../src/dom0/history/queries.ts';
import { HistoryStore, MAX_RUNS } from '../../src/dom0/history/store.ts';
import { passesOfCall } from '../../src/dom0/run/passes.ts';
import { Run } from '../../src/dom0/run/run.ts';
import { loadSettings } from '../../src/dom0/settings/load.ts';
import { tree, writeFiles } from '../support/qctl.ts';

const never = new AbortController().signal;
const FILE = '@ROOT@/out/f: {file.managed: [contents: "{{ pillar.get(\'text\', 1) }}"]}\nquiet: test.nop\n';

function machine(files = {}) {
  const { root } = tree({ 'srv/salt/s.sls': FILE, ...files });
  const site = findSite({});
  const options = { site, settings: loadSettings(site, `${root}/etc/salt`, assert.fail), stop: never, kill: never };
  async function apply(keywords = {}, commandLine = undefined, fn = 'state.apply', args = ['s']) {
    const warnings = [];
    const onEvent = (event) => event.type === 'warning' && warnings.push(event.diagnostic.message);
    const passes = passesOfCall({ fn, args, keywords: toDict(keywords) }, {});
    const result = await Run.with({ ...options, dom0Only: true, commandLine, onEvent }, (run) => run.perform(passes));
    return { ...result, warnings };
  }
  return { root, apply, store: new HistoryStore(options) };
}

test('a run is recorded below root_dir with its commit and changes, and a dry run or a question is not', async () => {
  const commit = 'a'.repeat(40);
  const { root, apply, store } = machine({
    'srv/.git/HEAD': 'ref: refs/heads/main\n',
    'srv/.git/packed-refs': `${commit} refs/heads/main\n`,
  });
  await apply({ test: true });
  await apply({}, undefined, 'test.ping', []);
  await apply();
  assert.equal(store.folder, `${root}/var/var/lib/qctl`);
  assert.equal(fs.statSync(store.folder).mode & 0o777, 0o700);
  const [run, ...others] = store.runs();
  assert.deepEqual([run.command, run.ended.exitCode, others], [['state.apply', 's'], 0, []]);
  assert.deepEqual(run.begun.commits, { [`${root}/srv`]: commit });
  const { verdict, states } = lastOutcomes(store, ['dom0', 'unknown']).get('dom0');
  assert.deepEqual([verdict, states.map(({ paths }) => paths)], ['ok', [[`${root}/out/f`]]]);
});

test('no secret is stored, from the pillar or from the command line', async () => {
  const { apply, store } = machine({
    'srv/pillar/top.sls': "base: {'*': [p]}",
    'srv/pillar/p.sls': 'password: from-the-pillar',
    'srv/salt/s.sls': "say: {cmd.run: [name: 'echo {{ pillar.password }} {{ pillar.token }}; false']}",
  });
  await apply({ pillar: { token: 'typed-in' } }, ['state.apply', 's', 'pillar={token: "typed\\x2din"}']);
  const single = ['cmd.run', 'echo from-the-pillar'];
  await apply({ password: 'a-keyword' }, ['state.single', ...single, 'password=a-keyword'], 'state.single', single);
  const stored = store.list('history').map((name) => fs.readFileSync(`${store.folder}/history/${name}`, 'utf8'));
  assert.doesNotMatch(stored.join(), /from-the|typed|a-keyword/);
  assert.deepEqual(store.read(1).command, ['state.apply', 's', 'pillar=********']);
  assert.equal(store.read(1).all('target')[0].states[0].result, false);
});

test('a record that was cut off spoils no other, and the oldest go', async () => {
  const { apply, store } = machine();
  await apply();
  const whole = fs.readFileSync(`${store.folder}/history/1.jsonl`, 'utf8');
  const copies = Array.from({ length: MAX_RUNS }, (_, n) => [`history/${n + 1}.jsonl`, whole.slice(0, n * 5)]);
  writeFiles(store.folder, Object.fromEntries(copies));
  assert.deepEqual((await apply()).warnings, []);
  assert.deepEqual([store.ids().length, store.ids().at(-1)], [MAX_RUNS, 2]);
  const runs = [...store.runs()];
  assert.equal(runs[0].ended.exitCode, 0);
  assert.ok(runs.some(({ ended, unfinished }) => !ended && unfinished.includes('dom0')));
});

test('a store that cannot be written does not fail the run', async () => {
  const { apply } = machine({ 'var/var/lib/qctl': 'a file' });
  const { exitCode, warnings } = await apply();
  assert.deepEqual([exitCode, warnings.length], [0, process.getuid() === 0 ? 1 : 0]);
});

test('it is known since when a qube has not been put back', () => {
  const { store } = machine();
  notePutBack(store, 'work');
  const answers = [
    ['work', 0],
    ['work', Date.now() + 1],
    ['other', 0],
  ].map((asked) => wasPutBackSince(store, ...asked));
  assert.deepEqual(answers, [true, false, false]);
});
