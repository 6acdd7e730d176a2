import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findSandbox } from '../../src/sandbox/layout.ts';
import { qctl } from './qctl.ts';

/** An app qube with no network, for a fleet file. */
export const offline = (more = {}) => ({ ...more, properties: { netvm: '', ...more.properties } });

/** The verdict line of each qube in a run's output, by name. */
export const verdicts = ({ stdout }) =>
  Object.fromEntries(Array.from(stdout.matchAll(/^(\S+): ((?:OK|SKIP|ERROR).*)$/gm), (match) => match.slice(1)));

export async function until(happened, slowness = 1) {
  for (let tries = 0; !(await happened()); tries++) {
    if (tries > 2400 / slowness) throw new Error(`never happened: ${happened}`);
    await sleep(25 * slowness);
  }
}

export function logOf(box, qube) {
  const file = path.join(box.dir, `var/log/qubes/mgmt-${qube}.log`);
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
}

/** The qubes that are not halted, dom0 aside, and every disposable of qctl's. */
export async function strays(box) {
  const isStray = ([name, state]) => name !== 'dom0' && (state !== 'Halted' || name.startsWith('disp-qctl-'));
  return Object.entries(await box.states())
    .filter(isStray)
    .map(([name]) => name);
}

/** Starts a run on one qube, and resolves once the state `id` has begun there. The process is in `run`. */
export async function runUntil(box, qube, id, ...args) {
  const begun = () => logOf(box, qube).split(`running ${id} `).length;
  const before = begun();
  const run = qctl(['--sandbox', box.dir, '--skip-dom0', `--targets=${qube}`, ...args]);
  await until(() => begun() > before || run.exitCode !== null);
  return { run };
}

/** A command that runs until `release` is called for its qube. */
export const HELD = 'until rm /tmp/go 2>/dev/null; do sleep 0.1; done';
export const release = (box, qube) => box.exec(qube, ['touch', '/tmp/go']);

/** Only where a qube has a root of its own: a plain folder runs the machine's programs. */
export async function removeProgram(box, qube, program) {
  assert.equal(box.form, 'namespaces');
  const removed = await box.sh(qube, `while at=$(command -v ${program}); do rm "$at" || exit; hash -r; done`);
  assert.equal(removed.exitCode, 0, removed.all);
}

/** The variables that point a qctl outside `--sandbox` at a sandbox of plain folders. */
export const variablesOf = (box) => ({
  QCTL_FOLDER_ROOT: box.dir,
  QCTL_QUBESD_SOCKET: box.socket,
  QCTL_QREXEC_CLIENT: findSandbox(box.dir).own('bin', 'qrexec-client'),
});
