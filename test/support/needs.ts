import { spawnSync } from 'node:child_process';

const CHECKS = {
  namespaces: () => process.getuid() === 0 && spawnSync('unshare', ['-mnpf', 'true']).status === 0,
  root: () => process.getuid() === 0,
};

const has = (what) => CHECKS[what]?.() ?? spawnSync('sh', ['-c', 'command -v "$0"', what]).status === 0;

/** Options for a test that needs `root`, `namespaces` or a program. It is skipped without them, but never in CI. */
export function needs(...things) {
  const missing = process.env.QCTL_TEST_ALL ? [] : things.filter((thing) => !has(thing));
  return missing.length > 0 ? { skip: `needs ${missing.join(' and ')}` } : {};
}
