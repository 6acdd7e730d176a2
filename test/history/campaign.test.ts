import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { toDict } from '../../src/base/python/data.ts';
import { findSite } from '../../src/cli/site.ts';
import { lastChangingRun, undo } from '../../src/dom0/history/undo.ts';
import { passesOfCall } from '../../src/dom0/run/passes.ts';
import { Run } from '../../src/dom0/run/run.ts';
import { loadSettings } from '../../src/dom0/settings/load.ts';
import { revisionsToKeep } from '../../src/qubesd/revisions.ts';
import { inRoot } from '../support/disks.ts';
import { faultyQubesd } from '../support/faulty-qubesd.ts';
import { strays, until, variablesOf } from '../support/fleet.ts';
import { sandbox } from '../support/sandbox.ts';

const [ROUNDS, SEED] = [Number(process.env.QCTL_CAMPAIGN_ROUNDS ?? 3), Number(process.env.QCTL_CAMPAIGN_SEED ?? 5)];
const T = 'debian-12';

const box = await sandbox(undefined, {
  fleet: { form: 'folders' },
  files: {
    'srv/salt/s.sls': `{% if grains.id == '${T}' %}
/etc/motd: {file.managed: [contents: '{{ pillar.text }}']}
{% if pillar.text == 'bad' %}broken: test.fail_without_changes{% endif %}
{% else %}
sys-net: {qvm.features: [set: [mark: '{{ pillar.text }}']]}
{% endif %}`,
  },
});

const FAULTS = {
  'the template dies': () => box.call('admin.vm.Kill', T).catch(() => undefined),
  'one interrupt': ({ stop }) => stop.abort(),
  'two interrupts': ({ stop, kill }) => [stop, kill].forEach((controller) => controller.abort()),
  'qubesd answers with nothing': (run) => (run.reply = 'empty'),
  'qubesd drops a call': (run) => (run.reply = 'dropped'),
  'qubesd goes away': (run) => (run.reply = 'away'),
};

test(`${ROUNDS} rollbacks and undos with a fault at a random call each leave all as it was`, async (t) => {
  let run;
  function hear(request) {
    // The fleet's own campaign has the faults of starting and of workers.
    if (/^admin\.vm\.(volume|feature|Shutdown).* name (debian-12|sys-net)\0/.test(request) && run.calls++ === run.at)
      run.injected = FAULTS[run.fault](run);
    const { reply } = run;
    run.reply = undefined;
    return reply;
  }
  const site = findSite({ ...variablesOf(box), ...(await faultyQubesd(t, box, hear, 0.2)) });
  const settings = loadSettings(site, undefined, assert.fail);
  async function struck(fault, at, use) {
    const [stop, kill] = [new AbortController(), new AbortController()];
    run = { fault, at, stop, kill, calls: 0 };
    const options = { site, settings, rollback: true, stop: stop.signal, kill: kill.signal, onEvent() {} };
    const result = await Run.with(options, use);
    await run.injected;
    await until(() => fs.existsSync(site.qubesdSocket));
    return { result, calls: run.calls };
  }
  const applying = (text) => (started) => {
    const call = { fn: 'state.apply', args: ['s'], keywords: toDict({ pillar: { text } }) };
    return started.perform(passesOfCall(call, { skipDom0: text === 'bad', selection: { targets: [T] } }));
  };
  const undoing = (started) => undo(started, lastChangingRun(started.history.store));
  const state = async () => ({
    motd: inRoot(box, T, 'etc/motd'),
    mark: await box.call('admin.vm.feature.Get', 'sys-net', 'mark'),
    toKeep: await Promise.all(['root', 'private'].map((volume) => revisionsToKeep(box.admin, T, volume))),
    strays: await strays(box),
  });

  await struck('', -1, applying('old'));
  const calls = { rollback: (await struck('', -1, applying('bad'))).calls, undo: 7 };
  const shares = fc.sample(fc.nat(999), { seed: SEED, numRuns: ROUNDS, unbiased: true });
  for (const [round, share] of shares.entries()) {
    const fault = Object.keys(FAULTS)[round % Object.keys(FAULTS).length];
    const at = (work) => Math.floor((share / 1000) * calls[work]);
    assert.equal((await struck('', -1, applying('new'))).result.exitCode, 0);
    const before = await state();
    const { result } = await struck(fault, at('rollback'), applying('bad'));
    assert.notEqual(result.exitCode, 0);
    assert.deepEqual(await state(), before, `${fault} at call ${at('rollback')}: ${result.outcomes[0]?.reason}`);
    // An undo that is interrupted says so, and takes the rest when it is run again.
    const { result: lines } = await struck(fault, at('undo'), undoing);
    if (lines.some(({ outcome }) => outcome !== 'done')) await struck('', -1, undoing);
    assert.deepEqual(await state(), { motd: 'old\n', mark: 'old', toKeep: [1, 1], strays: [] }, `${fault} in the undo`);
  }
});
