import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findSite } from '../../src/cli/site.ts';
import { restartServices } from '../../src/dom0/power/restart-services.ts';
import { SpareTemplate } from '../../src/dom0/power/spare-template.ts';
import { Run } from '../../src/dom0/run/run.ts';
import { loadSettings } from '../../src/dom0/settings/load.ts';
import { offline, until, variablesOf, verdicts } from '../support/fleet.ts';
import { needs } from '../support/needs.ts';
import { qctl } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';
import { inTerminal } from '../support/terminal.ts';

const file = (name, text = name) => `/etc/${name}: {file.managed: [contents: "${text}", makedirs: True]}\n`;
const box = await sandbox(undefined, {
  fleet: {
    form: 'folders',
    qubes: {
      'sys-usb': offline({ class: 'DispVM', template: 'default-dvm', features: { servicevm: true } }),
      work: {},
    },
  },
  files: {
    'srv/salt/f/init.top': 'base: {dom0: [f.create], tpl: [f.install]}\n',
    'srv/salt/f/create.sls': `
tpl: {qvm.clone: [source: debian-12]}
app: {qvm.present: [template: tpl, label: blue]}
copy: {qvm.vm: [clone: [source: work]]}
`,
    'srv/salt/f/install.sls': file('old'),
    'srv/salt/s.sls': file('one'),
  },
});
const rebuild = (...more) => box.run('provision', 'f', '--rebuild', ...more);
const textIn = async (qube, name) => (await box.exec(qube, ['cat', `/etc/${name}`])).stdout;
const spares = async () => Object.keys(await box.states()).filter((name) => name.startsWith('qctl-spare'));

test('a rebuild needs consent, keeps the old template if a state fails, and can be undone', async () => {
  assert.equal((await box.run('provision', 'f')).exitCode, 0);
  const uuid = await box.call('admin.vm.property.Get', 'tpl', 'uuid');
  const install = file('new', '{{ grains.id }} {{ pillar.qubes.type }}');
  box.write({ 'srv/salt/f/install.sls': `${install}broken: test.fail_without_changes\n` });

  const unasked = await rebuild();
  assert.equal(unasked.exitCode, 1);
  assert.match(unasked.stderr, /tpl will be replaced by a new clone of debian-12.*\ncopy is not rebuilt.*--yes/s);

  const failed = await rebuild('--yes');
  assert.match(verdicts(failed).tpl, /^ERROR/);
  assert.deepEqual([await textIn('app', 'old'), await textIn('app', 'new'), await spares()], ['old', '', []]);

  box.write({ 'srv/salt/f/install.sls': install });
  const rebuilt = await rebuild('--yes');
  assert.equal(rebuilt.exitCode, 0, rebuilt.all);
  assert.deepEqual([await textIn('app', 'old'), await textIn('app', 'new'), await spares()], ['', 'tpl template', []]);
  assert.equal(await box.call('admin.vm.property.Get', 'tpl', 'uuid'), uuid);

  const undone = await box.run('undo', '--yes');
  assert.equal(undone.exitCode, 0, undone.all);
  assert.equal(await textIn('app', 'old'), 'old');
});

test("the next run removes a killed rebuild's spare", async () => {
  const run = qctl(['--sandbox', box.dir, 'provision', 'f', '--rebuild', '--yes']);
  await until(async () => (await spares()).length > 0 || run.exitCode !== null);
  run.kill('SIGKILL');
  await run;
  assert.match((await box.run('test.ping')).stderr, /removed qctl-spare-/);
  assert.deepEqual(await spares(), []);
});

test('--apply-to-sys restarts service qubes from the outside in, and the keyboard qube only with consent', async () => {
  await box.call('admin.vm.device.pci.Assign', 'sys-usb', 'dom0+00_14.0+_', "mode='required'");
  for (const name of ['work', 'sys-usb']) await box.call('admin.vm.Start', name);
  async function restartedBy(...more) {
    const before = box.started().length;
    const result = await box.run('--skip-dom0', '--targets=debian-12', 'state.apply', 's', '--apply-to-sys', ...more);
    return [
      result,
      box
        .started()
        .slice(before)
        .filter((name) => /^(sys-|work)/.test(name)),
    ];
  }
  const [unasked, first] = await restartedBy();
  assert.deepEqual([unasked.exitCode, first], [1, ['sys-net', 'sys-firewall']], unasked.all);
  assert.match(unasked.all, /restart to see the changes in debian-12: work$.*sys-usb was not restarted/ms);

  const [agreed, second] = await restartedBy('--yes');
  assert.deepEqual([agreed.exitCode, second], [0, ['sys-usb']], agreed.all);
  const states = await box.states();
  for (const name of ['sys-net', 'sys-firewall', 'sys-usb', 'work']) assert.equal(states[name], 'Running');
});

test("--apply-to-sys asks before it halts the user's template, and a kill leaves no service qube down", async () => {
  await box.call('admin.vm.Start', 'debian-12');
  box.write({ 'srv/salt/s.sls': file('two') });
  const words = ['--skip-dom0', '--targets=debian-12', 'state.apply', 's', '--apply-to-sys'];
  const halts = (name) => box.calls().filter((call) => call.includes('vm.Shutdown') && call.includes(name)).length;
  const before = [halts('debian-12'), halts('sys-net')];
  const unasked = await box.run(...words);
  assert.match(unasked.stderr, /sys-net was not restarted: its template debian-12 must restart first/);
  assert.deepEqual([unasked.exitCode, halts('debian-12'), halts('sys-net')], [1, ...before]);

  await box.call('admin.vm.Shutdown', 'debian-12', 'wait');
  const boots = () => box.started().filter((name) => name === 'sys-net').length;
  const [booted, run] = [boots(), qctl(['--sandbox', box.dir, ...words])];
  await until(() => halts('sys-net') > before[1]);
  run.kill('SIGKILL');
  await run;
  await until(async () => boots() > booted && (await box.states())['sys-net'] === 'Running');
});

test('the question about the keyboard waits for its answer once the live view has closed', needs('tmux'), async (t) => {
  const before = box.started().length;
  const words = ['--skip-dom0', '--targets=debian-12', 'state.apply', 's', '--apply-to-sys'];
  const terminal = await inTerminal(t, ['--sandbox', box.dir, ...words]);
  await terminal.shows(/sys-usb: it may hold your keyboard/);
  await terminal.type('y', 'Enter');
  assert.deepEqual([await terminal.status(), box.started().slice(before).includes('sys-usb')], [0, true]);
});

const site = findSite(variablesOf(box));
const never = new AbortController().signal;
const options = { site, settings: loadSettings(site, undefined, assert.fail), stop: never, kill: never, onEvent() {} };

test('a service qube that has been paused meanwhile is not restarted', async () => {
  await box.call('admin.vm.Pause', 'sys-usb');
  const restart = { name: 'sys-usb', runningTemplates: [], netvms: [] };
  const faults = await Run.with(options, (run) => restartServices(run, [restart], assert.fail));
  assert.deepEqual([faults, (await box.states())['sys-usb']], [['sys-usb was not restarted: it is paused'], 'Paused']);
});

test('a template that was used during its rebuild is not replaced, even if it keeps no revisions', async () => {
  await box.call('admin.vm.Create.TemplateVM', 'dom0', '', 'name=bare label=red');
  await box.call('admin.vm.volume.Set.revisions_to_keep', 'bare', 'private', '0');
  await Run.with(options, async (run) => {
    const spare = new SpareTemplate(run, 'bare');
    await spare.create('debian-12');
    for (const method of ['admin.vm.Start', 'admin.vm.Kill']) await box.call(method, 'bare');
    await assert.rejects(
      spare.replaceTemplate().finally(() => spare.remove()),
      /was started meanwhile/,
    );
  });
});
