import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { startProgram } from '../dom0/job/start-program.ts';
import { type Program } from '../protocol/from-worker/program.ts';
import { removeTree } from './commands.ts';
import { createSandbox } from './create.ts';
import { emptySandbox } from './destroy.ts';
import { qctlInDom0 } from './enter.ts';
import { findSandbox } from './layout.ts';
import { withSession } from './session.ts';

/** Set for qctl in a throw-away sandbox, and nowhere else. */
export const THROWAWAY_VARIABLE = 'QCTL_THROWAWAY';

export interface Throwaway {
  readonly folder: string;
  /** Why it is made of plain folders, if it is. */
  readonly why?: string;
  /** Starts qctl in its dom0. */
  start(words: readonly string[]): Promise<Program>;
}

/** A fleet file that need not lie on a disk. `source` names it in messages. */
interface FleetText {
  readonly source: string;
  readonly bytes: Buffer;
}

function privateFolder(): string {
  try {
    return fs.mkdtempSync(path.join(os.tmpdir(), 'qctl-trial-'));
  } catch (error) {
    const hint = 'Set TMPDIR to a folder that you can write in.';
    throw new QctlError(`cannot make a sandbox in ${os.tmpdir()} (${(error as NodeJS.ErrnoException).code})`, { hint });
  }
}

async function create(folder: string, fleet: FleetText | undefined): Promise<{ why?: string }> {
  if (!fleet) return createSandbox(folder);
  const file = `${folder}.yaml`;
  fs.writeFileSync(file, fleet.bytes);
  return createSandbox(folder, file).catch((error: unknown) => {
    if (!(error instanceof QctlError)) throw error;
    const location = error.location && { ...error.location, file: fleet.source };
    throw new QctlError(error.message.replace(file, fleet.source), { location, hint: error.hint });
  });
}

/** Makes a sandbox in a temporary folder, and destroys it however `use` ends. */
export async function withThrowaway(
  fleet: FleetText | undefined,
  use: (box: Throwaway) => Promise<void>,
): Promise<void> {
  const parent = privateFolder();
  const folder = path.join(parent, 'box');
  const { why } = await create(folder, fleet).catch(async (error: unknown) => {
    await removeTree(parent);
    throw error;
  });
  const layout = findSandbox(folder);
  try {
    await withSession(layout, 'dom0', (session) => {
      const start = (words: readonly string[]): Promise<Program> => {
        const { argv, env } = qctlInDom0(layout, session, words);
        const set = Object.entries({ ...env, [THROWAWAY_VARIABLE]: '1' }).filter(([, value]) => value !== undefined);
        return startProgram(argv[0]!, argv.slice(1), { env: Object.fromEntries(set) });
      };
      return use({ folder: layout.folder, why, start });
    });
  } finally {
    await emptySandbox(layout);
    await removeTree(parent);
  }
}
