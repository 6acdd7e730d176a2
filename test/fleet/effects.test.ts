import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parseCall } from '../../src/cli/call-arguments.ts';
import { builtInFunctions } from '../../src/dom0/modules/catalogues.ts';
import { appliesStates, effectOf, namedSls, reportsStates, showsPillar, topsOf } from '../../src/dom0/run/calls.ts';

const call = (fn, ...words) => parseCall(fn, words);

test('every function declares its effect, and one that is not built in is taken to change the machine', () => {
  for (const name of builtInFunctions.names()) assert.match(effectOf(call(name)), /^(reads|changes|states)$/, name);
  assert.equal(effectOf(call('state.show_sls')), 'reads');
  assert.equal(effectOf(call('pillar.mine')), 'changes');
  assert.deepEqual([showsPillar(call('pillar.get')), showsPillar(call('pillar.mine'))], [true, false]);
});

test('state.low applies a state, though it answers with no report', () => {
  assert.deepEqual([appliesStates(call('state.low')), reportsStates(call('state.low'))], [true, false]);
});

test('an argument counts whether it is given by name or by position', () => {
  const named = (...words) => namedSls(call(...words), { saltenv: 'base' }).map(({ sls }) => sls);
  assert.deepEqual(named('state.sls_id', 'id', 'a,b'), ['a', 'b']);
  assert.deepEqual(named('state.test', 'mods=a'), ['a']);
  assert.deepEqual(named('state.show_sls', 'a'), ['a']);
  assert.deepEqual(named('state.sls_exists', 'a'), []);
  assert.deepEqual(topsOf(call('state.highstate', 'True', 'saltenv=user')), { saltenv: 'user' });
  assert.equal(topsOf(call('state.apply', 'a')), undefined);
});
