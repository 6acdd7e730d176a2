import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { offline, strays, until, verdicts } from '../support/fleet.ts';
import { sandbox } from '../support/sandbox.ts';

const journalOf = (box) => fs.readFileSync(`${box.dir}/var/log/qubesd.log`, 'utf8');
const isOwn = (name) => name.startsWith('disp-qctl-');

test("a halting qube gives up its place, but its template's qubes wait, with their workers ready", async (t) => {
  const qubes = { a: offline({ template: 'debian-12' }), other: { class: 'TemplateVM' } };
  const box = await sandbox(t, { fleet: { form: 'folders', halt_delay: 2, qubes } });
  const run = await box.run('--skip-dom0', '--targets=a,other,debian-12', '--max-concurrency=1', 'test.ping');
  assert.deepEqual([run.exitCode, await strays(box)], [0, []], run.all);
  const at = (event) => journalOf(box).indexOf(`${event}\n`);
  assert.ok(at('domain-start debian-12') < at('domain-pre-start other'), 'the template that a qube waits for is first');
  assert.ok(at('domain-pre-start other') < at('domain-shutdown debian-12'));
  assert.ok(at('domain-shutdown debian-12') < at('domain-pre-start a'));
  const workers = box.started().filter(isOwn);
  assert.equal(workers.length, 3);
  assert.ok(at(`domain-pre-start ${workers[1]}`) < at('domain-pre-start other'));
});

test('the qube that is next in line is prepared before its turn, even where it has overtaken another', async (t) => {
  const alone = (more) => offline({ class: 'StandaloneVM', ...more });
  const qubes = { a: offline(), slow: alone({ features: { 'sandbox.boot-delay': '3' } }), y: alone(), z: alone() };
  const box = await sandbox(t, { fleet: { form: 'folders', qubes } });
  const run = await box.run('--skip-dom0', '--targets=debian-12,a,slow,y,z', '--max-concurrency=1', 'test.ping');
  assert.deepEqual(
    box.started().filter((name) => !isOwn(name)),
    ['debian-12', 'slow', 'a', 'y', 'z'],
    run.all,
  );
  const beforeItsTurn = journalOf(box).split('domain-pre-shutdown slow\n')[0];
  assert.match(beforeItsTurn, /admin\.vm\.tag\.List\+ a\n/);
  assert.doesNotMatch(beforeItsTurn, /admin\.vm\.tag\.List\+ z\n/);
});

test('a qube that needs the memory of a halting one waits for it, and boots once', async (t) => {
  const qubes = { a: offline(), b: offline() };
  const box = await sandbox(t, { fleet: { form: 'folders', halt_delay: 1, memory: 800, qubes } });
  const run = await box.run('--skip-dom0', '--targets=a,b', '--max-concurrency=1', 'test.ping');
  assert.deepEqual([verdicts(run), await strays(box)], [{ a: 'OK', b: 'OK' }, []]);
  assert.deepEqual(
    box.started().filter((name) => !isOwn(name)),
    ['a', 'b'],
  );
});

test('a preloaded disposable serves one target, and only if it has had no network', async (t) => {
  const box = await sandbox(t, { fleet: { form: 'folders', qubes: { a: offline() } } });
  async function spare() {
    const paused = async () => Object.entries(await box.states()).find(([, state]) => state === 'Paused')?.[0];
    await until(paused);
    return paused();
  }
  await box.call('admin.vm.feature.Set', 'default-mgmt-dvm', 'preload-dispvm-max', '1');
  const first = await spare();
  assert.equal(verdicts(await box.run('--skip-dom0', '--targets=a', 'test.ping')).a, 'OK');
  assert.deepEqual([box.started().filter(isOwn), first in (await box.states())], [[], false]);

  const second = await spare();
  await box.call('admin.vm.property.Set', 'default-mgmt-dvm', 'netvm', 'sys-firewall');
  assert.equal(verdicts(await box.run('--skip-dom0', '--targets=a', 'test.ping')).a, 'OK');
  assert.deepEqual([box.started().filter(isOwn).length, (await box.states())[second]], [1, 'Paused']);
});
