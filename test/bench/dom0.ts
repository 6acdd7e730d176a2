import assert from 'node:assert/strict';
import fs from 'node:fs';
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

const APPENDS = `{% for n in range(pillar.count) %}
line-{{ n }}: {file.append: [name: {{ pillar.into }}/lines, text: this is line number {{ n }}]}
{% endfor %}`;

/** Each run starts with no file, so that every state appends. */
export function appends(count) {
  const { root } = tree({ 'srv/salt/lines.sls': APPENDS });
  const [into, file] = [path.join(root, 'out'), path.join(root, 'out/lines')];
  const flags = [`--config-dir=${root}/etc/salt`, '--out=json'];
  return {
    argv: [...QCTL_IN_DOM0, ...flags, 'state.apply', 'lines', `pillar=${JSON.stringify({ count, into })}`],
    reset: () => fs.rmSync(file, { force: true }),
    check: () => assert.equal(fs.readFileSync(file, 'utf8').split('\n').length, count + 1),
  };
}
