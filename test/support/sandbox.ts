import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after } from 'node:test';
import { stringify } from 'yaml';
import { AdminClient } from '../../src/qubesd/client.ts';
import { destroySandbox } from '../../src/sandbox/destroy.ts';
import { findSandbox } from '../../src/sandbox/layout.ts';
import { openSession } from '../../src/sandbox/session.ts';
import { qctl, writeFiles } from './qctl.ts';

/**
 * A sandbox in a temporary folder, destroyed after the test `t`, or after the file where `t` is left out.
 * `fleet` is what a fleet file holds (docs/sandbox.md), and `files` are written below the sandbox's folder.
 * Unless it says `node: false`, the qubes have Node, which spares each disposable the transfer of dom0's.
 */
export async function sandbox(t, { fleet = {}, files = {}, name = 'box' } = {}) {
  const parent = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'qctl-test-')));
  const dir = path.join(parent, name);
  const cleanUp = async () => {
    if (fs.existsSync(dir)) await destroySandbox(dir);
    fs.rmSync(parent, { recursive: true, force: true });
  };
  if (t) t.after(cleanUp);
  else after(cleanUp);

  writeFiles(parent, { 'fleet.yaml': stringify({ node: true, ...fleet }) });
  const created = await qctl(['sandbox', 'create', dir, '--fleet', path.join(parent, 'fleet.yaml')]);
  if (created.failed) throw new Error(created.all);
  writeFiles(dir, files);
  const layout = findSandbox(dir);
  // Keeps the daemon for as long as the test runs.
  const { qubesdSocket } = await openSession(layout);
  const admin = new AdminClient(qubesdSocket);
  const run = (...args) => qctl(['--sandbox', dir, ...args]);
  const log = (kind) =>
    fs
      .readFileSync(path.join(dir, 'var/log/qubesd.log'), 'utf8')
      .split('\n')
      .map((line) => line.split(' '))
      .filter((words) => words[1] === kind)
      .map((words) => words.slice(2).join(' '));
  const events = (event) => log('event').flatMap((line) => (line.startsWith(`${event} `) ? line.split(' ')[1] : []));

  return {
    dir,
    /** `namespaces` or `folders`. */
    form: layout.form,
    socket: qubesdSocket,
    admin,
    /** `call(method, dest, arg, payload)` */
    call: admin.call.bind(admin),
    write: (more) => writeFiles(dir, more),
    /** `qctl --sandbox DIR ...` */
    run,
    /** The same with `--out=json`. The document is in `value`. */
    json: async (...args) => {
      const result = await run('--out=json', ...args);
      return { ...result, value: JSON.parse(result.stdout) };
    },
    /** Runs a command, given as an array, as root in a qube or in dom0. The options are execa's. */
    exec: (qube, command, options) => qctl(['sandbox', 'exec', dir, qube, '--', ...command], options),
    /** Runs a shell script there. */
    sh: (qube, script, options) => qctl(['sandbox', 'exec', dir, qube, '--', 'sh', '-c', script], options),
    /** `{ name: 'Halted' | 'Running' | 'Paused' }` for every qube. */
    states: async () =>
      Object.fromEntries(
        Array.from((await admin.call('admin.vm.List')).matchAll(/^(\S+) .*state=(\w+)/gm), (match) => match.slice(1)),
      ),
    /** Every call so far, as `method+arg dest`. */
    calls: () => log('call'),
    /** The qubes that an event, such as `domain-shutdown`, has happened to, in order. */
    events,
    /** The qubes that have been started, in order. Those that `exec` woke are among them. */
    started: () => events('domain-start'),
  };
}
