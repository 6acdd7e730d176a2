import assert from 'node:assert/strict';
import { setMaxListeners } from 'node:events';
import fs from 'node:fs';
import { test } from 'node:test';
import { diff } from '../../src/authoring/diff/diff.ts';
import { toDict } from '../../src/base/python/data.ts';
import { findSite } from '../../src/cli/site.ts';
import { HistoryStore } from '../../src/dom0/history/store.ts';
import { irreversibleOf, lastChangingRun, undo } from '../../src/dom0/history/undo.ts';
import { passesOfCall } from '../../src/dom0/run/passes.ts';
import { Run } from '../../src/dom0/run/run.ts';
import { loadSettings } from '../../src/dom0/settings/load.ts';
import { QubesdError } from '../../src/qubesd/client.ts';
import { listRevisions, revisionsToKeep } from '../../src/qubesd/revisions.ts';
import { inRoot } from '../support/disks.ts';
import { offline, strays, until, variablesOf } from '../support/fleet.ts';
import { qctl } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

const T = 'debian-12';
const box = await sandbox(undefined, {
  fleet: { form: 'folders', qubes: { work: offline({ properties: { memory: 500 }, features: { old: 'x' } }) } },
  files: {
    'srv/salt/s.sls': `{% if grains.id == '${T}' %}
/etc/motd: {file.managed: [contents: '{{ pillar.text }}']}
{% if pillar.text == 'bad' %}broken: test.fail_without_changes{% endif %}
{% if pillar.text == 'slow' %}waiting: {test.nop: [retry: {until: false, attempts: 2, interval: 100}]}{% endif %}
{% elif grains.id == 'work' %}
/home/user/data: {file.managed: [contents: '{{ pillar.text }}']}
{% else %}
work:
  qvm.vm:
    - prefs: [memory: 700, vcpus: 3]
    - features: [default: [old], set: [vm-config.password: hunter22]]
    - tags: [add: [new]]
    - firewall: [set: [action=drop]]
{% for name in ['unused', 'used'] %}
{{ name }}: {qvm.vm: [present: [label: red], prefs: [netvm: '']]}
{% endfor %}
{% endif %}`,
  },
});
const site = findSite(variablesOf(box));
const never = new AbortController().signal;
setMaxListeners(0, never);
const options = { site, settings: loadSettings(site, undefined, assert.fail), stop: never, kill: never, onEvent() {} };
const store = new HistoryStore(options);

async function apply(targets, text, { test, ...more } = {}) {
  const call = { fn: 'state.apply', args: ['s'], keywords: toDict({ pillar: { text }, test }) };
  const passes = passesOfCall(call, { selection: { targets }, skipDom0: !targets.includes('dom0') });
  const { outcomes } = await Run.with({ ...options, ...more }, (run) => run.perform(passes));
  return Object.fromEntries(outcomes.map((outcome) => [outcome.target, outcome]));
}
const undoLast = () => Run.with(options, (run) => run.tidy().then(() => undo(run, lastChangingRun(store))));
const revisions = () => listRevisions(box.admin, T, 'root');
const toKeep = () => Promise.all(['root', 'private'].map((volume) => revisionsToKeep(box.admin, T, volume)));
const motd = () => inRoot(box, T, 'etc/motd');
const property = (name) => box.call('admin.vm.property.Get', 'work', name);

test('a failed template is rolled back, its qubes are held back, and @failed selects both', async () => {
  await apply([T], 'first');
  const before = await revisions();
  const failed = await box.run(
    '--skip-dom0',
    `--targets=${T},work`,
    '--rollback',
    'state.apply',
    's',
    'pillar={text: bad}',
  );
  assert.match(failed.stdout, /^debian-12: ERROR \(rolled back: 1 of 2 states failed.*\nwork: ERROR \(held back/);
  assert.match(failed.stderr, /qctl --targets=@failed --skip-dom0 --rollback state.apply s 'pillar={text: bad}'/);
  assert.deepEqual([motd(), (await revisions())[0], await toKeep()], ['first\n', before[0], [1, 1]]);
  assert.equal(lastChangingRun(store).id, 1);
  assert.deepEqual(Object.keys(await apply(['@failed'], 'first')), [T, 'work']);
  assert.deepEqual(await apply(['@failed'], 'first'), {});
});

test('undo takes back a run after dry runs and a run with no change, and keeps what the user has', async () => {
  await apply(['dom0', T, 'work'], 'second');
  const { id } = lastChangingRun(store);
  await box.call('admin.vm.Start', 'used');
  await box.call('admin.vm.Kill', 'used');
  for (const test of [true, true]) await apply([T], 'third', { test });
  await apply(['dom0', T], 'second');
  await box.call('admin.vm.property.Set', 'work', 'vcpus', '4');
  assert.deepEqual(await toKeep(), [1, 1]);

  const shown = await box.run('undo');
  assert.match(shown.stdout, /To put back:\n {2}debian-12: revert its root volume.*Add --yes/s);
  assert.match(shown.stdout, /Cannot be undone:\n {2}work: what these states changed: \/home\/user\/data\n/);
  assert.equal(motd(), 'second\n');
  const done = await box.run('undo', '--yes');
  assert.match(done.stdout, /used: will not remove it, as it has been started since/);
  assert.match(done.stdout, /work: will not reset its property vcpus, as it has been changed since/);
  assert.deepEqual([done.exitCode, motd()], [1, 'first\n']);
  assert.deepEqual(
    Object.keys(await box.states()).filter((name) => /used/.test(name)),
    ['used'],
  );
  assert.match(await box.call('admin.vm.property.Get', 'used', 'netvm'), /^default=False type=vm $/);
  assert.match(await property('memory'), /^default=False type=int 500$/);
  assert.match(await box.call('admin.vm.feature.List', 'work'), /^old\n$/);
  assert.equal(await box.call('admin.vm.tag.Get', 'work', 'new'), '0');
  assert.equal(await box.call('admin.vm.firewall.Get', 'work'), 'action=accept\n');
  assert.equal(fs.readFileSync(`${box.dir}/.sandbox/qubes/work/private/home/user/data`, 'utf8'), 'second\n');
  assert.ok(!box.calls().some((call) => call.includes('Revert+private')));
  assert.doesNotMatch(fs.readFileSync(`${store.folder}/history/${id}.jsonl`, 'utf8'), /hunter22/);
  assert.deepEqual((await undoLast()).map(({ outcome }) => outcome).sort(), ['kept', 'refused']);
});

test('a change by hand is drift, and keeps undo from the template', async () => {
  await box.call('admin.vm.volume.Set.revisions_to_keep', T, 'root', '3');
  await apply(['dom0', T], 'third');
  await box.sh(T, 'echo mine >"$QCTL_FOLDER_ROOT/etc/motd"');
  const refusal = (await undoLast()).find(({ qube }) => qube === T);
  assert.deepEqual([refusal.why, motd()], ['something else has started or changed it since the run', 'mine\n']);
  await apply(['dom0'], '');
  await box.call('admin.vm.property.Set', 'work', 'memory', '900');
  await box.call('admin.vm.feature.Set', 'work', 'old', 'mine');
  box.write({ 'srv/salt/top.sls': `base: {'*': [s]}` });
  const keywords = toDict({ pillar: { text: 'fourth' } });
  const request = { formulas: [], keywords, selection: { targets: [T] } };
  const [{ qubes }, { files }] = (await Run.with(options, (run) => diff(run, request))).targets;
  const settings = [...qubes[0].properties, ...qubes[0].features];
  assert.deepEqual(
    [...settings, ...files].map(({ drift }) => drift),
    [true, true, true],
  );
  const ended = await apply(['dom0', T], 'fourth');
  assert.match(ended.dom0.notes[0], /^overwrote or edited drift.*: property memory of work, feature old of work$/);
  assert.match(ended[T].notes[0], /^overwrote or edited drift.*: \/etc\/motd$/);
  assert.deepEqual((await apply([T], 'fifth'))[T].notes, ['changed in each of the last 3 runs: /etc/motd']);
  await box.call('admin.vm.volume.Set.revisions_to_keep', T, 'root', '1');
});

test('a running template is refused a rollback, and its changes are named as lasting', async () => {
  await box.call('admin.vm.Start', T);
  assert.match((await apply([T], 'bad', { rollback: true }))[T].reason, /^nothing was applied, .*: it is running/);
  await apply([T], 'sixth');
  assert.match(irreversibleOf(lastChangingRun(store))[0].what, /as it was running before the run/);
  await box.call('admin.vm.Shutdown', T, 'wait');
});

test('after kill -9, revisions_to_keep is as it was, no revision is lost, and undo takes the run back', async () => {
  const before = await revisions();
  const run = qctl(['--skip-dom0', `--targets=${T}`, 'state.apply', 's', 'pillar={text: slow}'], {
    env: variablesOf(box),
  });
  const live = `${box.dir}/.sandbox/qubes/${T}/live/root/etc/motd`;
  await until(() => fs.existsSync(live) && fs.readFileSync(live, 'utf8') === 'slow\n');
  assert.notDeepEqual(await toKeep(), [1, 1]);
  run.kill('SIGKILL');
  await run;
  await until(async () => (await toKeep()).join() === '1,1');
  assert.deepEqual(
    (await undoLast()).map(({ outcome }) => outcome),
    ['done'],
  );
  assert.deepEqual([motd(), await toKeep(), await strays(box)], ['sixth\n', [1, 1], []]);
  assert.ok((await revisions()).includes(before.at(-1)));
});

test('history lists the runs, shows one, and finds those that changed a file', async () => {
  const [list, one, file] = await Promise.all([
    box.run('history', '--targets=work'),
    box.run('history', '2'),
    box.json('history', '--file', '/etc/motd'),
  ]);
  assert.match(list.stdout, /^ID +STARTED.*\n2 .* failed +0 +0 +qctl --skip-dom0 .*'pillar=\*+'\n3 /);
  assert.match(
    one.stdout,
    /debian-12: ERROR \(rolled back.*\n {2}changed {2}\/etc\/motd .*\+bad\n {2}failed {3}broken /s,
  );
  assert.deepEqual(
    file.value.slice(0, 3).map(({ run, putBack }) => [run, putBack]),
    [
      [1, false],
      [2, true],
      [5, true],
    ],
  );
});

test('a template that boots twice for lack of memory loses no revision', async () => {
  await box.call('admin.vm.Create.TemplateVM', 'dom0', '', 'name=other label=red');
  await box.call('admin.vm.feature.Set', 'other', 'qrexec', '1');
  const [before, boots] = [await revisions(), box.started().length];
  const bootsOfT = () =>
    box
      .started()
      .slice(boots)
      .filter((name) => name === T).length;
  const call = { fn: 'test.ping', args: [], keywords: toDict({}) };
  await Run.with(options, (run) => {
    const send = run.admin.call.bind(run.admin);
    let halts = 0;
    run.admin.call = async (method, dest, ...rest) => {
      if (method === 'admin.vm.Shutdown' && dest === T) halts++;
      if (method !== 'admin.vm.Start' || dest === T) return send(method, dest, ...rest);
      await until(() => bootsOfT() > 0);
      throw new QubesdError(halts > 0 && bootsOfT() > 1 ? 'QubesException' : 'QubesMemoryError', 'no');
    };
    return run.perform(passesOfCall(call, { selection: { targets: [T, 'other'] }, skipDom0: true }));
  });
  assert.ok(bootsOfT() > 1);
  assert.deepEqual([(await revisions()).slice(0, before.length), await toKeep()], [before, [1, 1]]);
});

const applyInDom0 = (name, { pillar = {}, qubes = [], prepare }) => {
  const call = { fn: 'state.apply', args: [name], keywords: toDict({ pillar }) };
  return Run.with(options, (run) => {
    prepare?.(run);
    return run.perform(passesOfCall(call, { selection: { targets: ['dom0', ...qubes] }, skipDom0: false }));
  });
};

test('a new qube that only the run has booted is removed, and one that the user booted during the run is kept', async () => {
  const names = ['own-early', 'own', 'mine-before', 'mine-after'];
  box.write({
    'srv/salt/made.sls': `{% if grains.id in ${JSON.stringify(names)} %}one: test.nop{% else %}
{% for name in ${JSON.stringify(names)} %}
{{ name }}: {qvm.vm: [present: [label: red], prefs: [netvm: '']]}
{% endfor %}
up: {qvm.start: [name: own-early]}
down: {qvm.shutdown: [name: own-early]}
{% endif %}`,
  });
  async function use(name) {
    for (const method of ['admin.vm.Start', 'admin.vm.Kill']) await box.call(method, name);
  }
  function meddle(run) {
    const { asOwn } = run.history;
    run.history.asOwn = async (qube, change) => {
      if (qube === 'mine-before' && !box.started().includes(qube)) await use(qube);
      const result = await asOwn.call(run.history, qube, change);
      if (qube === 'mine-after' && (await box.states())[qube] === 'Halted') await use(qube);
      return result;
    };
  }
  const { outcomes } = await applyInDom0('made', { qubes: names, prepare: meddle });
  assert.deepEqual(
    outcomes.filter(({ verdict }) => verdict !== 'ok'),
    [],
  );
  await undoLast();
  assert.deepEqual(
    Object.keys(await box.states()).filter((name) => names.includes(name)),
    ['mine-after', 'mine-before'],
  );
});

test('the source of a clone, whose devices are only read, is not said to have changed', async () => {
  box.write({ 'srv/salt/copy.sls': 'copy: {qvm.clone: [source: work]}' });
  await applyInDom0('copy', {});
  assert.deepEqual(lastChangingRun(store).all('irreversible'), []);
  await undoLast();
});

test('a secret that an earlier run put in a feature is not stored when the feature goes', async () => {
  box.write({
    'srv/salt/hint.sls': 'work: {qvm.features: [set: [hint: {{ pillar.password }}]]}',
    'srv/salt/nohint.sls': 'work: {qvm.features: [default: [hint]]}',
  });
  await applyInDom0('hint', { pillar: { password: 'correct-horse' } });
  await applyInDom0('nohint', {});
  assert.doesNotMatch(await box.call('admin.vm.feature.List', 'work'), /hint/);
  const files = fs.readdirSync(store.folder, { recursive: true }).filter((name) => /\.jsonl?$/.test(name));
  for (const name of files) assert.doesNotMatch(fs.readFileSync(`${store.folder}/${name}`, 'utf8'), /correct-horse/);
});
