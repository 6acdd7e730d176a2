import fs from 'node:fs';
import path from 'node:path';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { isWithin } from '../engine/host/path.ts';
import { removeTree, runProgram } from './commands.ts';
import { findSandbox, type Layout } from './layout.ts';
import { stopDaemon } from './session.ts';

export const DAEMON_END_SECONDS = 30;

/** Every mount is in a namespace of the daemon's, so none is left once the daemon has gone. */
export async function emptySandbox(layout: Layout): Promise<void> {
  await stopDaemon(layout);
  await runProgram('flock', '-w', String(DAEMON_END_SECONDS), layout.lock, 'true').catch(() => {
    throw new QctlError(`the sandbox's qubesd did not end within ${DAEMON_END_SECONDS} s; nothing was removed`);
  });
  // The mark goes last, so that a removal which is cut short can be repeated.
  const mark = layout.own('format.json');
  for (const folder of [layout.own(), layout.folder]) {
    const entries = fs.readdirSync(folder).map((name) => path.join(folder, name));
    await Promise.all(entries.filter((entry) => !isWithin(mark, entry)).map(removeTree));
  }
  await removeTree(layout.own());
}

export async function destroySandbox(folder: string): Promise<void> {
  const layout = findSandbox(folder, { anyFormat: true });
  await emptySandbox(layout);
  await removeTree(layout.folder);
}
