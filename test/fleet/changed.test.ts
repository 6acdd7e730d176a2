import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { LookupLog, MAX_LOOKUPS_LENGTH } from '../../src/dom0/changed/lookups.ts';
import { localHost } from '../../src/dom0/host/local-host.ts';
import { planQubes } from '../../src/dom0/plan/plan.ts';
import { passesOfCall } from '../../src/dom0/run/passes.ts';
import { Run } from '../../src/dom0/run/run.ts';
import { loadSettings } from '../../src/dom0/settings/load.ts';
import { findSite } from '../../src/cli/site.ts';
import { PyDict } from '../../src/base/python/dict.ts';
import { qubeCatalogues } from '../../src/minion/catalogue.ts';
import { createContext } from '../../src/minion/create-context.ts';
import { runCall } from '../../src/minion/run-call.ts';
import { offline, variablesOf, verdicts } from '../support/fleet.ts';
import { temporaryFolder } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

const box = await sandbox(undefined, {
  fleet: { form: 'folders', qubes: { a: offline(), b: offline() } },
  files: {
    'srv/user_salt/top.sls': 'user: {debian-12: [template], a: [a], b: [b]}',
    'srv/user_salt/template.sls': '/etc/motd: {file.managed: [contents: one]}',
    'srv/user_salt/a.sls': '/home/user/copy: {file.recurse: [source: salt://folder]}',
    'srv/user_salt/b.sls': "include: ['b.*']",
    'srv/user_salt/b/key.sls': '/home/user/key: {file.managed: [contents_pillar: password]}',
    'srv/user_salt/folder/one': '1',
    'srv/user_pillar/top.sls': 'user: {b: [b]}',
    'srv/user_pillar/b.sls': 'password: hunter22',
  },
});

/** The targets that one run with --changed boots. */
async function booted(files = {}, ...args) {
  box.write(files);
  const before = box.started().length;
  const run = await box.run('--skip-dom0', '--targets=debian-12,a,b', '--changed', 'state.apply', ...args);
  const started = box.started().slice(before);
  const targets = started.filter((name) => !name.startsWith('disp-')).sort();
  assert.equal(started.length, 2 * targets.length, run.all);
  return Object.assign(targets, { run });
}
const assertBoots = async (wanted, ...args) => assert.deepEqual([...(await booted(...args))], wanted);

test('--changed boots only the qubes for which something differs', async () => {
  await assertBoots(['a', 'b', 'debian-12']);
  const { run } = await booted({ 'srv/user_salt/top.sls': 'user: {debian-12: [template], a: [a], b: [b], c: [a]}' });
  assert.deepEqual(Object.values(verdicts(run)), Array(3).fill('SKIP (nothing has changed since its last run)'));

  box.write({ 'srv/user_salt/folder/two': '2', 'srv/user_pillar/b.sls': 'password: hunter23' });
  const { stdout } = await box.run('explain', 'changed', '--targets=a,b');
  assert.match(stdout, /for a:\n.*\n +the folder user:folder\n\n.*for b:\n.*\n +its pillar's 'password'\n?$/);
  await assertBoots(['a'], { 'srv/user_pillar/b.sls': 'password: hunter22' }, 'test=True');
  await assertBoots(['a']);
  await assertBoots(['debian-12'], {
    'srv/user_salt/template.sls': '# same\n/etc/motd: {file.managed: [contents: one]}',
  });
  await assertBoots(['a', 'b', 'debian-12'], {
    'srv/user_salt/template.sls': '/etc/motd: {file.managed: [contents: two]}',
  });
  const folder = `${box.dir}/var/lib/qctl/changed`;
  assert.doesNotMatch(
    fs
      .readdirSync(folder)
      .map((name) => fs.readFileSync(`${folder}/${name}`))
      .join(),
    /hunter/,
  );
});

test('--changed runs a qube after a failure, and one that was made again', async () => {
  await box.run('--skip-dom0', '--targets=a', 'state.single', 'test.fail_without_changes', 'x');
  await box.call('admin.vm.Remove', 'b');
  await box.call('admin.vm.Create.AppVM', 'dom0', '', 'name=b label=red');
  await box.call('admin.vm.property.Set', 'b', 'netvm', '');
  await assertBoots(['a', 'b']);
});

const out = temporaryFolder();
const managed = (name, args) => `${out}/{{ grains.id }}/${name}: {file.managed: [makedirs: true, ${args}]}`;
/** Each file of a tree with its versions. `null` is a file that is not there. */
const TREE = {
  'srv/user_salt/top.sls': [
    'user: {a: [x], b: [y]}',
    'user: {a: [x, y], b: [y]}',
    "user: {a: [x], 'G@id:b': [y, x], b: [y]}",
    "user: {'*': ['{{ pillar.get('role', 'y') }}'], a: [x]}",
    "{% import 'map.jinja' as m %}user: {a: [x], b: ['{{ m.pick }}']}",
  ],
  'srv/user_salt/map.jinja': ["{% set pick = 'y' %}", "{% set pick = 'x' %}"],
  'srv/user_salt/x.sls': [
    managed('x', 'source: [salt://first, salt://second]'),
    `{% import 'map.jinja' as m %}${managed('x', 'contents: {{ m.pick }}')}`,
    managed('x', 'source: salt://top.sls'),
    `include: ['part.*']\n${managed('x', 'contents: x')}`,
  ],
  'srv/user_salt/y.sls': [null, managed('y', "contents: '{{ pillar.get('text') }}'")],
  'srv/user_salt/y/init.sls': [`${out}/{{ grains.id }}/y: {file.recurse: [source: salt://many, file_mode: keep]}`],
  'srv/user_salt/first': [null, '1', '2'],
  'srv/user_salt/second': ['3', '4'],
  'srv/user_salt/many/one': ['1', '2'],
  'srv/user_salt/many/deep/two': [null, '2'],
  'srv/user_salt/part/one.sls': [managed('one', 'contents: one')],
  'srv/user_salt/part/two.sls': [null, managed('two', 'contents: two')],
  'srv/user_pillar/top.sls': ['user: {b: [b]}', "user: {'*': [b]}"],
  'srv/user_pillar/b.sls': ['text: one', 'text: two', '{text: one, role: x}'],
};

function put(path, version) {
  const text = TREE[path][version % TREE[path].length];
  if (text === null) fs.rmSync(`${box.dir}/${path}`, { force: true });
  else box.write({ [path]: text });
}

/** Applies a qube's states in this process, as its worker would, and gives the files that they made. */
async function applyHere({ context }, { qube, record }, files) {
  fs.rmSync(`${out}/${qube.name}`, { recursive: true, force: true });
  const [id, pillar] = [qube.name, await record.pillar(context)];
  const parts = { ...context, ...qubeCatalogues, id, pillar, files, dom0: undefined, host: localHost() };
  const grains = context.grains.copy().set('id', id);
  const { value, exitCode } = await runCall(await createContext({ ...parts, grains }), record.call);
  const made = fs.readdirSync(out, { recursive: true, withFileTypes: true });
  const paths = made.filter((entry) => entry.isFile()).map((entry) => `${entry.parentPath}/${entry.name}`);
  const own = paths.filter((path) => path.startsWith(`${out}/${id}/`)).sort();
  return {
    outcome: { verdict: exitCode ? 'error' : 'ok', value },
    made: own.map((path) => [path, fs.readFileSync(path, 'utf8')]),
  };
}

const site = findSite(variablesOf(box));
const never = new AbortController().signal;
const options = { site, settings: loadSettings(site, undefined, assert.fail), stop: never, kill: never, onEvent() {} };
const call = { fn: 'state.apply', args: [], keywords: new PyDict() };

test('after random edits, --changed never skips a qube whose result would differ', async () => {
  const { qubes: pass } = passesOfCall(call, { selection: { targets: ['a', 'b'] } });
  const [last, counts] = [new Map(), { skipped: 0, run: 0 }];
  Object.keys(TREE).forEach((path) => put(path, 0));
  const edit = fc.tuple(fc.constantFrom(...Object.keys(TREE)), fc.nat(59));
  for (const [path, version] of fc.sample(edit, { seed: 20, numRuns: 40, unbiased: true })) {
    put(path, version);
    await Run.with({ ...options, changedOnly: true }, async (run) => {
      const [dom0, { jobs, skipped, tracker }] = [await run.dom0(), await planQubes(run, pass)];
      for (const selected of skipped) {
        const { made } = await applyHere(dom0, selected, dom0.filesForQubes);
        assert.deepEqual(made, last.get(selected.qube.name), `after version ${version} of ${path}`);
        counts.skipped++;
      }
      for (const job of jobs) {
        const recording = tracker.begin(job);
        const { outcome, made } = await applyHere(dom0, job, recording.files);
        await recording.end(outcome);
        last.set(job.qube.name, made);
        counts.run++;
      }
    });
  }
  assert.ok(counts.skipped > 20 && counts.run > 10, JSON.stringify(counts));
});

test("a qube that ran before its template's changes could reach it runs again once they can", async () => {
  const { qubes: pass } = passesOfCall(call, { selection: { targets: ['a'] } });
  const runs = () =>
    Run.with({ ...options, changedOnly: true }, async (run) => {
      const { jobs, tracker } = await planQubes(run, pass);
      for (const job of jobs) await tracker.begin(job).end({ verdict: 'ok', value: new PyDict() });
      return jobs.length > 0;
    });
  box.write({ 'srv/user_salt/top.sls': 'user: {a: [other]}' });
  for (const name of ['debian-12', 'a']) await box.call('admin.vm.Start', name);
  fs.writeFileSync(`${box.dir}/.sandbox/qubes/debian-12/live/root/etc/motd`, 'new');
  assert.deepEqual([await runs(), await runs()], [true, false]);
  for (const name of ['debian-12', 'a']) {
    await box.call('admin.vm.Shutdown', name, 'wait');
    assert.deepEqual([await runs(), await runs()], [true, false], `after ${name} has halted`);
  }
});

test('a worker that asks for files without end is served, and not recorded', async () => {
  const log = new LookupLog(String);
  const files = log.watch({ find: async () => 'served' });
  const path = 'x'.repeat(4000);
  for (let i = 0; i < MAX_LOOKUPS_LENGTH / path.length; i++) assert.equal(await files.find('base', i + path), 'served');
  assert.equal(await log.all(), undefined);
});

test('a pillar that hangs while the plan is made ends at the time limit, and boots nothing', async () => {
  box.write({
    'srv/user_pillar/top.sls': 'user: {b: [b]}',
    'srv/user_salt/top.sls': 'user: {b: [b]}',
    'srv/user_pillar/b.sls': '{% do salt.test.sleep(1000) %}',
  });
  const before = box.started().length;
  const run = await box.run('--skip-dom0', '--targets=b', '--changed', '--timeout=1', 'state.apply');
  assert.match(run.all, /b: ERROR \(its pillar did not render within 1 s/);
  assert.deepEqual([run.exitCode, box.started().length], [1, before]);
});
