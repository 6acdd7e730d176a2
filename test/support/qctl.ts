import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { execa } from 'execa';

export const PROJECT = path.resolve(import.meta.dirname, '../..');
export const QCTL = path.join(PROJECT, 'dist/qctl.js');

/** The words that start it. */
export const QCTL_ARGV = [process.execPath, `--require=${PROJECT}/test/support/code-cache.cjs`, QCTL];

/** Runs the built qctl. A non-zero exit is a result, not an error. */
export function qctl(args, options = {}) {
  return execa(process.execPath, [...QCTL_ARGV.slice(1), ...args], {
    reject: false,
    all: true,
    timeout: 120_000,
    ...options,
    env: { NODE_EXTRA_CA_CERTS: undefined, LC_ALL: 'C.UTF-8', ...options.env },
  });
}

const folders = [];
process.on('exit', () => folders.forEach((folder) => fs.rmSync(folder, { recursive: true, force: true })));

/** A folder that is removed when the test file ends. */
export function temporaryFolder() {
  folders.push(fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'qctl-test-'))));
  return folders.at(-1);
}

/** Writes `{ 'relative/path': text }` below `root`, with `@ROOT@` standing for it. */
export function writeFiles(root, files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), typeof text === 'string' ? text.replaceAll('@ROOT@', root) : text);
  }
}

export const MINION = `id: work
file_client: local
root_dir: @ROOT@/var
file_roots:
  base: [@ROOT@/srv/salt]
  user: [@ROOT@/srv/user_salt]
pillar_roots:
  base: [@ROOT@/srv/pillar]
  user: [@ROOT@/srv/user_pillar]
`;

/** A Salt set-up in a temporary folder, with an empty `out` for states to write in. */
export function tree(files = {}) {
  const root = temporaryFolder();
  for (const name of ['out', 'srv/salt', 'srv/user_salt', 'srv/pillar', 'srv/user_pillar']) {
    fs.mkdirSync(path.join(root, name), { recursive: true });
  }
  writeFiles(root, { 'etc/salt/minion': MINION, ...files });
  const run = (...args) => qctl(['--dom0-only', `--config-dir=${root}/etc/salt`, ...args], { cwd: root });
  const json = async (...args) => {
    const result = await run('--out=json', ...args);
    return { ...result, value: JSON.parse(result.stdout).local };
  };
  return { root, run, json };
}

/** The results of a state run, in run order. */
export const inRunOrder = (results) => Object.values(results).sort((a, b) => a.__run_num__ - b.__run_num__);
