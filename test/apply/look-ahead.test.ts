import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import { after, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { attachAgent } from '../../src/host/agent.ts';
import { agentBootstrap } from '../../src/host/agent/bootstrap.ts';
import { FRESH_MS } from '../../src/host/agent/pipeline.ts';
import { channelTo } from '../support/agent.ts';
import { temporaryFolder } from '../support/qctl.ts';
import { runStates } from '../support/run-states.ts';

const channel = channelTo();
channel.write(agentBootstrap());
/** Each call's operation, and a `|` wherever an answer came. */
let traffic = '';
channel.stdout.prependListener('data', () => (traffic += '|'));
const write = (bytes) => {
  traffic += `${/"op":"(\w+)"/.exec(bytes)[1]} `;
  channel.write(bytes);
};
const { host, askAhead } = await attachAgent({ ...channel, write });
after(() => host.close());

const OWNER = `user: ${os.userInfo().username}`;
const STATES = [
  (at) => `file: [managed, name: ${at}, contents: one]`,
  (at) => `file: [managed, name: ${at}, contents: two, ${OWNER}, mode: '0600']`,
  (at) => `file: [managed, name: ${at}, contents: three, replace: false]`,
  (at) => `file: [append, name: ${at}, text: two]`,
  (at) => `file: [replace, name: ${at}, pattern: one, repl: two, backup: false]`,
  (at) => `file: [directory, name: ${at}, ${OWNER}]`,
  (at) => `file: [symlink, name: ${at}, target: a, force: true]`,
  (at) => `file: [absent, name: ${at}]`,
  (at) => `file: [absent, name: ${at}, unless: 'echo one >> ${at}']`,
  (at) => `cmd: [run, name: 'echo one > ${at}', hide_output: true]`,
];
const slsOf = (bodies) => bodies.map((body, index) => `s${index}: {${body}}`).join('\n');

test('the looks of states that change nothing go out together, and each only once', async (t) => {
  t.mock.method(process, 'uptime', () => 0);
  const dir = temporaryFolder();
  const sls = slsOf([STATES[5](dir), STATES[1](`${dir}/a`), STATES[3](`${dir}/a`), STATES[7](`${dir}/b`)]);
  await runStates(sls, { host });
  traffic = '';
  const { outcomes } = await runStates(sls, { host, askAhead });
  assert.equal(outcomes, 's0=true s1=true s2=true s3=true');
  assert.match(traffic, /^user stat user peek peek stat \|+$/);
});

test('any states give the same results with and without looking ahead', async () => {
  const dir = `${temporaryFolder()}/work`;
  async function resultsOf(sls, parts) {
    fs.rmSync(dir, { recursive: true, force: true });
    fs.mkdirSync(dir);
    const { byId } = await runStates(sls, parts);
    return Object.values(byId).map(({ result, comment, changes }) => [result, comment, { ...changes, pid: 0 }]);
  }
  const state = fc
    .tuple(fc.constantFrom(...STATES), fc.constantFrom('a', 'b'))
    .map(([make, at]) => make(`${dir}/${at}`));
  const property = fc.asyncProperty(fc.array(state, { minLength: 8, maxLength: 24 }).map(slsOf), async (sls) =>
    assert.deepEqual(await resultsOf(sls, { host, askAhead }), await resultsOf(sls, { host })),
  );
  await fc.assert(property, { seed: 8, numRuns: 25 });
});

for (const [what, between] of Object.entries({
  'it has been used': (file) => host.stat(file),
  'another question has been asked': () => host.stat('/'),
  'time has passed': () => setTimeout(FRESH_MS + 5),
})) {
  test(`an early answer is not used once ${what}`, async () => {
    const file = `${temporaryFolder()}/late`;
    askAhead([{ path: file }]);
    await between(file);
    fs.writeFileSync(file, '');
    assert.equal((await host.stat(file))?.kind, 'file');
  });
}
