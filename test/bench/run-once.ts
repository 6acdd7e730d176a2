import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { temporaryFolder } from '../support/qctl.ts';

const TIMER = path.join(import.meta.dirname, 'timer.py');
const SHOWN_OUTPUT = 2000;
const scratch = temporaryFolder();

/** Python caches its bytecode, whoever owns its sources. Extra certificates alone would double Node's start. */
export const FAIR_ENVIRONMENT = {
  NODE_EXTRA_CA_CERTS: undefined,
  NODE_OPTIONS: undefined,
  PYTHONDONTWRITEBYTECODE: undefined,
  PYTHONPYCACHEPREFIX: path.join(scratch, 'bytecode'),
  TMPDIR: scratch,
  LC_ALL: 'C.UTF-8',
};

/** Runs a command, which must succeed. Its output goes to files, so that no reader competes with it. */
export async function runOnce({ argv, env, reset }) {
  reset?.();
  const [report, stdout, stderr] = ['report', 'stdout', 'stderr'].map((name) => path.join(scratch, name));
  const outputs = [stdout, stderr].map((file) => fs.openSync(file, 'w'));
  const { failed } = await execa('python3', ['-I', TIMER, report, ...argv], {
    stdio: ['ignore', ...outputs],
    env: { ...FAIR_ENVIRONMENT, ...env },
    cwd: scratch,
    reject: false,
  });
  outputs.forEach((descriptor) => fs.closeSync(descriptor));
  const read = (file) => fs.readFileSync(file, 'utf8');
  if (failed) throw new Error(`${argv.join(' ')} failed:\n${(read(stdout) + read(stderr)).slice(-SHOWN_OUTPUT)}`);
  return { ...JSON.parse(read(report)), stdout: read(stdout) };
}
