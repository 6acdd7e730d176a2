import assert from 'node:assert/strict';
import { QCTL } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';
import { allUnchanged, applyWork, workFiles } from './work.ts';

/** A real qube takes 5 to 10 s to start. The low end is the harder test: it hides less of qctl's own time. */
export const BOOT_SECONDS = 5;

const namesOf = (count) => Array.from({ length: count }, (_, index) => `qube-${index + 1}`);
const appQubes = (names, more = {}) =>
  Object.fromEntries(names.map((name) => [name, { properties: { netvm: '' }, ...more }]));
const qctlIn = (box) => [process.execPath, QCTL, '--sandbox', box.dir, '--out=json'];

async function statesInQubes(scope, fleet, flags) {
  const box = await sandbox(scope, { fleet: { ...fleet, form: 'namespaces' }, files: workFiles() });
  const names = Object.keys(fleet.qubes);
  return {
    argv: [...qctlIn(box), '--skip-dom0', `--targets=${names}`, ...flags, ...applyWork(100, '/home/user/load')],
    check: allUnchanged(names, 100),
  };
}

export const runningQube = (scope, isolation, node = false) =>
  statesInQubes(scope, { qubes: appQubes(namesOf(1), { running: true }), node }, [`--isolation=${isolation}`]);

export const haltedQubes = (scope, count, isolation, node = false) =>
  statesInQubes(scope, { qubes: appQubes(namesOf(count)), boot_delay: BOOT_SECONDS, node }, [
    `--isolation=${isolation}`,
    `--max-concurrency=${count}`,
  ]);

/** `entry` is a top's entry that matches no qube. The stock top gives dom0 its one state. */
export async function unmatchedQubes(scope, count, entry) {
  const names = namesOf(count);
  const files = { ...workFiles(), 'srv/salt/load.top': JSON.stringify({ base: entry }) };
  const box = await sandbox(scope, { fleet: { qubes: appQubes(names) }, files });
  assert.equal((await box.run('top.enable', 'load')).exitCode, 0);
  const check = (stdout) => {
    const { local, ...qubes } = JSON.parse(stdout);
    allUnchanged(['local'], 1)(JSON.stringify({ local }));
    for (const name of names) assert.deepEqual(qubes[name], {}, `${name} was not skipped`);
    assert.deepEqual(box.started(), []);
  };
  return { argv: [...qctlIn(box), '--all', 'state.apply'], check };
}

/** The first run, which is not measured, applies one state in each qube and so makes the records. */
export async function unchangedQubes(scope, count) {
  const names = namesOf(count);
  const files = { 'srv/user_salt/top.sls': "user: {'qube-*': [one]}", 'srv/user_salt/one.sls': 'one: test.nop' };
  const box = await sandbox(scope, { fleet: { qubes: appQubes(names) }, files });
  const check = (stdout) => {
    for (const name of names) assert.deepEqual(JSON.parse(stdout)[name], {}, `${name} was not skipped`);
    assert.equal(box.started().length, count);
  };
  return { argv: [...qctlIn(box), '--all', '--changed', '--isolation=jail', 'state.apply'], check };
}

export const FLEET = { templates: 4, qubesOnEach: 4, bootSeconds: 2, haltSeconds: 2, places: 4 };

/** A model of qubesctl: each place boots a disposable, then its target, then halts that. Salt's own time is left out. */
export const qubesctlSeconds = (targets) =>
  Math.ceil(targets / FLEET.places) * (2 * FLEET.bootSeconds + FLEET.haltSeconds);

/** Templates and their app qubes, all halted, with one state for each. */
export async function templatesAndQubes(scope) {
  const templates = Array.from({ length: FLEET.templates }, (_, index) => `template-${index + 1}`);
  const onTemplate = (template) =>
    appQubes(
      namesOf(FLEET.qubesOnEach).map((name) => `${template}-${name}`),
      { template },
    );
  const qubes = Object.assign(
    {},
    ...templates.map((name) => ({ [name]: { class: 'TemplateVM' } })),
    ...templates.map(onTemplate),
  );
  const fleet = { qubes, node: false, boot_delay: FLEET.bootSeconds, halt_delay: FLEET.haltSeconds };
  const box = await sandbox(scope, { fleet, files: { 'srv/salt/one.sls': 'one: test.nop' } });
  const flags = ['--skip-dom0', '--targets=template-*', `--max-concurrency=${FLEET.places}`];
  return { argv: [...qctlIn(box), ...flags, 'state.apply', 'one'], check: allUnchanged(Object.keys(qubes), 1) };
}
