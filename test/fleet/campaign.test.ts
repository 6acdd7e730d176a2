import assert from 'node:assert/strict';
import { setMaxListeners } from 'node:events';
import fs from 'node:fs';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { toDict } from '../../src/base/python/data.ts';
import { findSite } from '../../src/cli/site.ts';
import { passesOfCall } from '../../src/dom0/run/passes.ts';
import { Run } from '../../src/dom0/run/run.ts';
import { loadSettings } from '../../src/dom0/settings/load.ts';
import { readIfThere } from '../../src/sandbox/files.ts';
import { findSandbox } from '../../src/sandbox/layout.ts';
import { childrenOf, processesWith, sendSignal } from '../../src/sandbox/processes.ts';
import { faultyQubesd } from '../support/faulty-qubesd.ts';
import { until, variablesOf } from '../support/fleet.ts';
import { needs } from '../support/needs.ts';
import { sandbox } from '../support/sandbox.ts';

const [RUNS, SEED] = [Number(process.env.QCTL_CAMPAIGN_RUNS ?? 30), Number(process.env.QCTL_CAMPAIGN_SEED ?? 5)];
/** Runs go side by side, each on a qube with a netvm of its own. One lane alone has jails, so that they are its own. */
const LANES = { alpha: needs('namespaces').skip ? 'dispvm' : 'jail', beta: 'dispvm', gamma: 'dispvm' };
/** The large file crosses in several pieces. */
const VERSIONS = ['a', 'b'].map((letter) => ({ small: `${letter}\n`, large: letter.repeat(1_500_000) }));

const box = await sandbox(undefined, {
  fleet: {
    form: 'folders',
    qubes: Object.fromEntries(
      Object.keys(LANES).flatMap((name) => [
        [`net-${name}`, { properties: { netvm: '', provides_network: true } }],
        [name, { properties: { netvm: `net-${name}` } }],
      ]),
    ),
  },
  files: {
    'srv/salt/files.sls': `{% for name in ['small', 'large'] %}
/home/user/{{ name }}: {file.managed: [source: 'salt://{{ name }}{{ pillar.version }}', show_changes: false]}
{% endfor %}`,
  },
});
VERSIONS.forEach(({ small, large }, n) => box.write({ [`srv/salt/small${n}`]: small, [`srv/salt/large${n}`]: large }));

const diskOf = (qube, ...names) => findSandbox(box.dir).own('qubes', qube, ...names);
const processesIn = (qube) => processesWith(`QCTL_FOLDER_ROOT=${diskOf(qube, 'live', 'root')}`);
const argumentsOf = (pid) => readIfThere(`/proc/${pid}/cmdline`).split('\0');
/** This process's own children that have one of these words as an argument. */
const childrenWith = (words) =>
  childrenOf(process.pid).filter((pid) => argumentsOf(pid).some((word) => words.includes(word)));
const killQube = (name) => box.call('admin.vm.Kill', name).catch(() => undefined);

/** A fault of qubesd's is one that `faultyQubesd` knows, and strikes the next call. */
const FAULTS = {
  'the qube dies': ({ qube }) => killQube(qube),
  'the agent dies': ({ qube }) => sendSignal(processesIn(qube), 'SIGKILL'),
  'qrexec-client dies': ({ qube, disposables }) => sendSignal(childrenWith([qube, ...disposables]), 'SIGKILL'),
  'the worker dies': ({ jails, disposables }) =>
    sendSignal(
      [...childrenWith(jails).flatMap(childrenOf).flatMap(childrenOf), ...disposables.flatMap(processesIn)],
      'SIGKILL',
    ),
  'the disposable or the jail dies': ({ jails, disposables }) =>
    Promise.all([sendSignal(childrenWith(jails), 'SIGKILL'), ...disposables.map(killQube)]),
  'one interrupt': ({ stop }) => stop.abort(),
  'two interrupts': ({ stop, kill }) => [stop, kill].forEach((controller) => controller.abort()),
  'qubesd answers with nothing': (run) => (run.reply = 'empty'),
  'qubesd drops a call': (run) => (run.reply = 'dropped'),
  'qubesd goes away': (run) => (run.reply = 'away'),
};

/** A fault comes some milliseconds after one of the run's calls to qubesd, or one of its events. */
const plan = fc.record({
  after: fc.constantFrom('calls', 'events'),
  share: fc.nat(999).map((n) => n / 1000),
  delay: fc.oneof(fc.constant(0), fc.nat(40)),
  running: fc.nat(3).map((n) => n === 0),
});

/** A thing can die only while it is there, which is from the third event of a run to the last but two. */
const aimed = (one) => (one.fault.endsWith('dies') ? { ...one, after: 'events', share: 0.2 + 0.6 * one.share } : one);

/** Gives the function that applies one version of the files to the qube, with a fault. */
async function openLane(t, qube) {
  let run;
  function step(kind) {
    if (run.seen[kind]++ !== run.at[kind]) return;
    run.injected = (async () => {
      if (run.delay > 0) await sleep(run.delay);
      await FAULTS[run.fault](run);
    })();
  }
  function hear(request) {
    run.disposables.push(...(/^admin.vm.Create.DispVM.*name=(\S+)/s.exec(request)?.slice(1) ?? []));
    step('calls');
    const { reply } = run;
    run.reply = undefined;
    return reply;
  }
  const site = findSite({ ...variablesOf(box), ...(await faultyQubesd(t, box, hear, 0.2)) });
  const settings = loadSettings(site, undefined, assert.fail).with({ qctl_isolation: LANES[qube] });
  const jails = LANES[qube] === 'jail' ? ['--kill-child'] : [];

  return async (given, version) => {
    const [stop, kill] = [new AbortController(), new AbortController()];
    setMaxListeners(0, stop.signal, kill.signal);
    run = { ...given, qube, stop, kill, jails, disposables: [], seen: { calls: 0, events: 0 } };
    const options = { site, settings, stop: stop.signal, kill: kill.signal, onEvent: () => step('events') };
    const call = { fn: 'state.apply', args: ['files'], keywords: toDict({ pillar: { version } }) };
    const passes = passesOfCall(call, { skipDom0: true, selection: { targets: [qube] } });
    const result = await Run.with(options, (started) => started.perform(passes));
    const interrupted = stop.signal.aborted;
    await run.injected;
    await until(() => fs.existsSync(site.qubesdSocket));
    return { ...run, ...result, interrupted };
  };
}

/** The version of each file in the qube's home, which must all be whole. */
function versionsIn(qube, running) {
  const home = running ? diskOf(qube, 'live/root/home/user') : diskOf(qube, 'private/home/user');
  assert.deepEqual(fs.readdirSync(home).sort(), ['large', 'small']);
  return ['small', 'large'].map((name) => {
    const text = fs.readFileSync(`${home}/${name}`, 'utf8');
    const version = VERSIONS.findIndex((files) => files[name] === text);
    assert.ok(version >= 0, `${name} is partial`);
    return version;
  });
}

async function check({ qube, fault, running, disposables, jails, exitCode, outcomes, errors, interrupted }, version) {
  const [states, before] = [await box.states(), running ? 'Running' : 'Halted'];
  // A qube that was running and has died is not started again.
  if (!running || fault !== 'the qube dies') assert.equal(states[qube], before);
  assert.equal(states[`net-${qube}`], before);
  assert.deepEqual(
    disposables.filter((name) => name in states),
    [],
  );
  assert.deepEqual(childrenWith([qube, ...disposables, ...jails]), []);
  await until(() => [qube, ...disposables].flatMap(processesIn).length === 0);

  const versions = versionsIn(qube, states[qube] === 'Running');
  const causes = [...errors, ...outcomes.flatMap(({ verdict, reason }) => (verdict === 'error' ? [reason] : []))];
  if (outcomes[0]?.verdict === 'ok') assert.deepEqual(versions, [version, version]);
  else if (outcomes[0]?.verdict === 'skip') assert.ok(interrupted);
  else assert.ok(causes.length > 0 && causes.every(Boolean));
  assert.equal(exitCode === 0, causes.length === 0 && !interrupted);
  assert.equal(exitCode === 130, interrupted);
}

test(`${RUNS} runs with a fault at a random point leave no stray qube, process or partial file`, async (t) => {
  const faults = Object.keys(FAULTS);
  const plans = fc
    .sample(plan, { seed: SEED, numRuns: RUNS, unbiased: true })
    .map((one, n) => aimed({ ...one, fault: faults[n % faults.length] }));
  const struck = [];
  async function lane(qube) {
    const apply = await openLane(t, qube);
    // How many calls and events a run has, on a qube that is halted and on one that is running.
    const whole = [await apply({ at: {} }, 0)];
    await box.call('admin.vm.Start', qube);
    whole.push(await apply({ at: {} }, 1));
    for (let next; (next = plans.pop());) {
      const { after, share, running } = next;
      for (const name of [qube, `net-${qube}`]) await killQube(name);
      const version = 1 - versionsIn(qube, false)[1];
      if (running) await box.call('admin.vm.Start', qube);
      const run = await apply(
        { ...next, at: { [after]: Math.floor(share * whole[Number(running)].seen[after]) } },
        version,
      );
      await check(run, version).catch((error) => {
        plans.length = 0;
        const said = [...run.errors, ...run.outcomes.map(({ reason }) => reason)];
        throw new Error(`${qube}, ${JSON.stringify(next)}, ${said.join('; ')}: ${error.message}`);
      });
      if (run.exitCode !== 0) struck.push(next.fault);
    }
  }
  await Promise.all(Object.keys(LANES).map(lane));
  t.diagnostic(`${struck.length} runs failed, and the others outlived their faults`);
  assert.ok(struck.length > RUNS / 3, 'the faults came in time to matter');
  assert.deepEqual(
    fs.readdirSync(`${box.dir}/run/qubes`).filter((name) => !name.startsWith('qctl.qube.')),
    [],
  );
});
