import assert from 'node:assert/strict';
import { test } from 'node:test';
import { formatDiagnostic } from '../../src/base/diagnostics/format.ts';
import { assignedStates, matchEntries } from '../../src/engine/top/assign.ts';
import { listDotTops, noSuchTop, topName } from '../../src/engine/top/dot-tops.ts';
import { subjectOf } from '../../src/engine/top/match/matchers.ts';
import { mergedStateTop } from '../../src/engine/top/state-top.ts';
import { contextOf, failuresOf } from '../support/context.ts';

async function assigned(files, options) {
  const { context, warnings } = await contextOf(files);
  const names = (await assignedStates(context, options)).map(({ saltenv, sls }) => `${saltenv}:${sls}`);
  return { context, names, said: warnings.map(formatDiagnostic).join('\n') };
}

const ORDERED = { 'etc/salt/minion.d/top.conf': 'env_order: [base, user]' };

test("a user section in base's top hides the user top, and the warning names both", async () => {
  const files = { ...ORDERED, 'srv/salt/top.sls': 'user: {vault: [a]}', 'srv/user_salt/top.sls': 'user: {work: [b]}' };
  const { context, names, said } = await assigned(files);
  assert.deepEqual(names, []);
  assert.match(said, /user_salt\/top\.sls:1:1: this 'user' section is ignored: \S+srv\/salt\/top\.sls:1/);
  const { entries, ignored } = await mergedStateTop(context, {});
  const verdicts = matchEntries(entries, subjectOf(context));
  assert.deepEqual([verdicts.map(({ target, matched }) => [target, matched]), ignored.length], [[['vault', false]], 1]);
});

test('nothing is said where nothing is lost', async () => {
  const top = 'base: {work: [a]}\nuser: {work: [b]}';
  assert.equal((await assigned({ ...ORDERED, 'srv/salt/top.sls': top, 'srv/user_salt/top.sls': top })).said, '');
  assert.equal((await assigned({ 'srv/salt/top.sls': top, 'srv/user_salt/top.sls': '# user:\n' })).said, '');
});

test('a top that env_order leaves out is warned of', async () => {
  const files = { 'etc/salt/minion.d/top.conf': 'env_order: [base]', 'srv/user_salt/top.sls': 'user: {work: [b]}' };
  assert.match(
    (await assigned(files)).said,
    /user_salt\/top\.sls: this top file is ignored: env_order in \S+top\.conf:1/,
  );
});

test('addresses and subfilters match', async () => {
  const { names } = await assigned({
    'etc/salt/grains': "ipv4: [10.137.0.5]\nipv6: ['fd09::5']",
    'srv/salt/top.sls': `base:
  10.137.0.0/16: [{match: ipcidr}, v4]
  S@fd09::/64 and not S@10.138.0.0/16: [v6]
  work: [{subfilter: {'w*': [inner], vault: [miss]}}]
  vault: [{subfilter: {'*': [miss]}}]`,
  });
  assert.deepEqual(names, ['base:v4', 'base:v6', 'base:inner']);
});

test('a target that cannot be read matches nothing, and says why', async () => {
  const { names, said } = await assigned({
    'etc/salt/minion.d/a.conf': 'nodegroups: {loop: N@loop, qubes: "* and not dom0"}',
    'srv/salt/top.sls': `base:
  work vault: [a]
  loop: [{match: nodegroup}, b]
  qubs: [{match: nodegroup}, c]
  k:v: [{match: data}, d]`,
  });
  assert.deepEqual(names, []);
  assert.match(said, /top\.sls:2:3: .*expected 'and' or 'or'.*includes itself.*Did you mean 'qubes'.*datastore/s);
});

test('a matcher with no space after its colon is warned of', async () => {
  const { said } = await assigned({ 'srv/salt/top.sls': 'base:\n  os:Debian:\n    - match:grain\n    - a' });
  assert.match(said, /top\.sls:3:.*not as a matcher/);
});

test('a nodegroup is pasted in as Salt pastes it, with a warning where that matters', async () => {
  const { names, said } = await assigned({
    'etc/salt/minion.d/a.conf': 'nodegroups: {pair: work or vault}',
    'srv/salt/top.sls': 'base:\n  N@pair and mail: [loose]\n  ( N@pair ) and mail: [tight]',
  });
  assert.deepEqual(names, ['base:loose']);
  assert.match(said, /top\.sls:2:3.*\( N@name \)/s);
});

test('a malformed top is an error at its line', async () => {
  for (const [top, message] of [
    ['base:\n  work: a', /top\.sls:2:3: .*must hold a list/],
    ['base:\n  work: [{match: grian}]', /top\.sls:2:3: .*Did you mean 'grain'/s],
    ['base:', /top\.sls:1:1: .*must hold targets/],
    ['- a', /must be a mapping/],
  ]) {
    assert.match((await failuresOf(assigned({ 'srv/salt/top.sls': top })))[0], message);
  }
});

test("a formula's top is found by name and read without being enabled", async () => {
  const { context } = await contextOf({ 'srv/user_salt/my/Mail/init.top': 'user: {work: [my.mail]}' });
  const known = await listDotTops(context.files, context.settings);
  const top = known.find(({ name }) => name === topName('my.mail'));
  assert.deepEqual(
    (await assignedStates(context, { topFiles: [top] })).map(({ sls }) => sls),
    ['my.mail'],
  );
  assert.match(noSuchTop('my.mial', known).hint, /Did you mean 'my\.mail'/);
});
