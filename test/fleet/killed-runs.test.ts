import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { test } from 'node:test';
import { faultyQubesd } from '../support/faulty-qubesd.ts';
import { logOf, strays, until, variablesOf, verdicts } from '../support/fleet.ts';
import { qctl } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

const box = await sandbox(undefined, {
  fleet: { form: 'folders', qubes: { work: {}, web: {} } },
  files: { 'srv/salt/endless.sls': 'endless: {test.fail_without_changes: [retry: {attempts: 9, interval: 600}]}' },
});
const start = (args, env) => qctl(args, { env: { ...variablesOf(box), ...env } });
const ENDLESS = ['--skip-dom0', '--targets=work', 'state.apply', 'endless'];
const NETVMS = ['sys-firewall', 'sys-net'];

/** The process is in `run`. */
async function inMidRun() {
  const begun = () => logOf(box, 'work').split('running endless').length;
  const [before, run] = [begun(), start(ENDLESS)];
  await until(() => begun() > before);
  return { run };
}

async function killMidRun() {
  const { run } = await inMidRun();
  run.kill('SIGKILL');
  await run;
}

async function haltAll() {
  for (const name of (await strays(box)).reverse()) await box.call('admin.vm.Kill', name);
}

test('the next run removes the disposable of a killed one, and halts what that had started', async () => {
  await killMidRun();
  const [disposable, ...others] = await strays(box);
  assert.deepEqual(others, [...NETVMS, 'work']);
  const { stderr, exitCode } = await start(['test.ping']);
  assert.deepEqual(stderr.match(/(removed|halted) [\w-]+/g), [
    `removed ${disposable}`,
    ...['work', ...NETVMS].map((name) => `halted ${name}`),
  ]);
  assert.deepEqual([exitCode, await strays(box), (await start(['test.ping'])).stderr], [0, [], '']);
});

test('a qube that has been restarted since is left alone, and so are its netvms', async (t) => {
  t.after(haltAll);
  await killMidRun();
  await box.call('admin.vm.Shutdown', 'work', 'wait');
  await box.call('admin.vm.Start', 'work');
  const { stderr } = await start(['test.ping']);
  assert.deepEqual(await strays(box), [...NETVMS, 'work']);
  assert.match(stderr, /a killed run started sys-firewall, and it is left running\n.*'qvm-shutdown sys-firewall'/);
  assert.doesNotMatch(stderr, /work/);
});

test('a qube that has been up for long, or whose boot is not known, is only named', async (t) => {
  t.after(haltAll);
  const isUp = () => box.started().filter((name) => name === 'work').length > boots;
  const boots = box.started().filter((name) => name === 'work').length;
  const fault = (request) => void (request.includes('+start_time') && isUp() && run.kill('SIGKILL'));
  const run = start(ENDLESS, await faultyQubesd(t, box, fault));
  await run;
  assert.match((await start(['test.ping'])).stderr, /a killed run started work, and it is left running/);
  await haltAll();

  await killMidRun();
  fs.writeFileSync(`${box.dir}/tomorrow.cjs`, 'const { now } = Date; Date.now = () => now() + 86_400_000;');
  const { stderr } = await start(['test.ping'], { NODE_OPTIONS: `--require=${box.dir}/tomorrow.cjs` });
  assert.match(stderr, /a killed run started work, and it is left running/);
  assert.deepEqual(await strays(box), [...NETVMS, 'work']);
});

test('a second run leaves the qubes of a live one alone, says that it waits, and then has its turn', async () => {
  const { run: first } = await inMidRun();
  const running = await strays(box);
  const second = start(['--skip-dom0', '--targets=work', 'test.ping']);
  assert.match(String(await once(second.stderr, 'data')), /waiting: another qctl run is configuring it/);
  const impatient = await start(['--skip-dom0', '--targets=work', '--timeout=1', 'test.ping']);
  assert.equal(verdicts(impatient).work, 'ERROR (another qctl run was still configuring it after 1 s)');
  assert.deepEqual(await strays(box), running);
  first.kill('SIGKILL');
  assert.equal(verdicts(await second).work, 'OK');
  await start(['test.ping']);
  assert.deepEqual(await strays(box), []);
});
