import assert from 'node:assert/strict';
import { sandbox } from '../support/sandbox.ts';

/** A sandbox's dom0 to run system states in. `programs` are shell scripts that stand in for real ones. */
export async function machine(t, { family = 'Debian', files = {}, programs = {}, setUp = '' } = {}) {
  const scripts = Object.entries(programs).map(([name, body]) => [`srv/bin/${name}`, `#!/bin/sh\n${body}\n`]);
  const grains = { 'etc/salt/minion.d/grains.conf': `grains: {os_family: ${family}}\n` };
  const box = await sandbox(t, { files: { ...grains, ...Object.fromEntries(scripts), ...files } });
  const sh = async (script) => {
    const result = await box.sh('dom0', `set -e\n${script}`);
    assert.equal(result.exitCode, 0, result.all);
    return result.stdout;
  };
  await sh(`${scripts.length > 0 ? 'install /srv/bin/* /usr/local/bin' : ''}\n${setUp}`);
  const call = async (...args) => (await box.json(...args)).value.local;

  /** Runs `{ id: [function, arguments] }` in order, and gives the results by ID. */
  const apply = async (states, ...args) => {
    const listed = (given = {}) => Object.entries(given).map(([key, value]) => ({ [key]: value }));
    const high = Object.entries(states).map(([id, [fn, given]]) => [id, { [fn]: listed(given) }]);
    box.write({ 'srv/salt/case.sls': JSON.stringify(Object.fromEntries(high), null, 2) });
    const results = await call('state.apply', 'case', ...args);
    assert.ok(!Array.isArray(results), String(results));
    return Object.fromEntries(Object.values(results).map((result) => [result.__id__, result]));
  };

  const expectAll = (results, check) => {
    for (const [id, result] of Object.entries(results)) assert.ok(check(result), `${id}: ${JSON.stringify(result)}`);
    return results;
  };

  /** A dry run must leave every change to the real run, and a second run must find nothing. Gives the changes. */
  const converge = async (states) => {
    const changed = ({ changes }) => Object.keys(changes).length > 0;
    expectAll(await apply(states, 'test=True'), ({ result }) => result === null);
    const made = expectAll(await apply(states), (one) => one.result === true && changed(one));
    expectAll(await apply(states), (one) => one.result === true && !changed(one));
    return Object.fromEntries(Object.entries(made).map(([id, { changes }]) => [id, changes]));
  };

  /** Each state of `{ id: [function, arguments, pattern] }` must fail with such a comment. */
  const refuses = async (states) => {
    for (const [id, { result, comment }] of Object.entries(await apply(states))) {
      assert.equal(result, false, `${id}: ${comment}`);
      assert.match(comment, states[id][2]);
    }
  };
  return { box, sh, call, apply, converge, refuses };
}

/** A stand-in that notes its arguments in /srv/calls and runs the real program. */
export const spy = (name) => `echo "${name} $*" >> /srv/calls; exec /usr/bin/${name} "$@"`;
