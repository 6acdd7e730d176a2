import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';

export const WORK = path.join(import.meta.dirname, 'work');
const STATES_IN_A_GROUP = 10;

/** The state tree that qctl and Salt apply, by its paths in a Salt set-up. */
export const workFiles = () =>
  Object.fromEntries(
    ['load.sls', 'load.conf.j2'].map((name) => [`srv/salt/${name}`, fs.readFileSync(path.join(WORK, name), 'utf8')]),
  );

/** The words that apply this many states below the folder `into`. */
export const applyWork = (states, into) => [
  'state.apply',
  'load',
  `pillar=${JSON.stringify({ groups: states / STATES_IN_A_GROUP, into })}`,
];

/** A check of `--out=json`: each target ran this many states, all succeeded, and none changed anything. */
export const allUnchanged = (targets, states) => (stdout) => {
  const answer = JSON.parse(stdout);
  assert.deepEqual(Object.keys(answer).sort(), targets.toSorted());
  for (const [target, results] of Object.entries(answer)) {
    assert.equal(Object.keys(results).length, states, `${target} ran another number of states`);
    for (const [key, { result, changes }] of Object.entries(results)) {
      assert.equal(result, true, `${key} failed in ${target}`);
      assert.deepEqual(changes, {}, `${key} changed something in ${target}`);
    }
  }
};
