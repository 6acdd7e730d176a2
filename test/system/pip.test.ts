import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { needs } from '../support/needs.ts';
import { inRunOrder, tree } from '../support/qctl.ts';

const wheel = (name, version) => ({
  [`build/${name}-${version}.dist-info/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`,
  [`build/${name}-${version}.dist-info/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
  [`build/${name}-${version}.dist-info/RECORD`]: '',
});

const STATES = `
@ROOT@/out/env:
  virtualenv.managed:
    - requirements: salt://requirements.txt
    - env_vars: {PIP_NO_INDEX: '1'}
    - env: {PIP_FIND_LINKS: @ROOT@/out}
qb>=1.5:
  pip.installed: [bin_env: @ROOT@/out/env, no_index: True, find_links: @ROOT@/out]
`;

test('a virtualenv gets its packages once, and loses one', needs('python3'), async () => {
  const files = { 'srv/salt/env.sls': STATES, 'srv/salt/requirements.txt': 'qa==1.0\n' };
  const { root, json } = tree({ ...wheel('qa', '1.0'), ...wheel('qb', '2.0'), ...files });
  for (const name of ['qa-1.0', 'qb-2.0']) {
    const argv = ['-m', 'zipfile', '-c', `${root}/out/${name}-py3-none-any.whl`, `${root}/build/${name}.dist-info`];
    execFileSync('python3', argv);
  }
  const run = async (...args) => inRunOrder((await json(...args)).value);
  const verdicts = (results) => results.map(({ result, changes }) => [result, changes.packages ?? changes]);
  assert.deepEqual(verdicts(await run('state.apply', 'env', 'test=True')), [
    [null, {}],
    [null, {}],
  ]);
  assert.deepEqual(verdicts(await run('state.apply', 'env')), [
    [true, { new: ['qa==1.0'], old: '' }],
    [true, { 'qb==2.0': 'Installed' }],
  ]);
  assert.deepEqual(verdicts(await run('state.apply', 'env', 'test=True')), [
    [true, {}],
    [true, {}],
  ]);
  assert.deepEqual(verdicts(await run('state.single', 'pip.removed', 'QB', `bin_env=${root}/out/env`)), [
    [true, { QB: 'Removed' }],
  ]);
});
