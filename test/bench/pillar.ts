import assert from 'node:assert/strict';
import { tree } from '../support/qctl.ts';
import { QCTL_IN_DOM0 } from './dom0.ts';

const KEYS_IN_A_FILE = 10;

/** Reads a pillar whose files each add their own keys to one mapping. */
export function pillarFiles(count) {
  const names = Array.from({ length: count }, (_, i) => `part${i}`);
  const keysOf = (name) => Array.from({ length: KEYS_IN_A_FILE }, (_, i) => `  ${name}-${i}: ${i}\n`).join('');
  const { root } = tree({
    'srv/pillar/top.sls': JSON.stringify({ base: { '*': names } }),
    ...Object.fromEntries(names.map((name) => [`srv/pillar/${name}.sls`, `all:\n${keysOf(name)}`])),
  });
  return {
    argv: [...QCTL_IN_DOM0, `--config-dir=${root}/etc/salt`, '--out=json', 'pillar.get', 'all'],
    check: (stdout) => assert.equal(Object.keys(JSON.parse(stdout).local).length, count * KEYS_IN_A_FILE),
  };
}
