import assert from 'node:assert/strict';
import path from 'node:path';
import { QCTL, tree } from '../support/qctl.ts';
import { allUnchanged, applyWork, workFiles } from './work.ts';

/** qctl and salt-call take the same words, but for the first. */
export const QCTL_IN_DOM0 = [process.execPath, QCTL, '--dom0-only'];

function inOwnTree(program) {
  const { root } = tree(workFiles());
  return { argv: [...program, `--config-dir=${root}/etc/salt`, '--out=json'], into: path.join(root, 'out') };
}

export function ping(program) {
  const { argv } = inOwnTree(program);
  return { argv: [...argv, 'test.ping'], check: (stdout) => assert.deepEqual(JSON.parse(stdout), { local: true }) };
}

export function statesInDom0(program, states) {
  const { argv, into } = inOwnTree(program);
  return { argv: [...argv, ...applyWork(states, into)], check: allUnchanged(['local'], states) };
}
