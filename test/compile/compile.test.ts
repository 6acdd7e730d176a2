import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toPlain } from '../../src/base/python/data.ts';
import { compileHigh, renderHigh } from '../../src/engine/compile/compile.ts';
import { MAX_COMPILE_ERRORS } from '../../src/engine/compile/problems.ts';
import { contextOf, failuresOf } from '../support/context.ts';

async function compile(files, names = ['app']) {
  const { context, warnings } = await contextOf(files);
  const assignments = names.map((sls) => ({ saltenv: 'base', sls }));
  const chunks = compileHigh(context, await renderHigh(context, assignments));
  return { chunks, warnings, low: Object.fromEntries(chunks.map(({ id, low }) => [id, toPlain(low)])) };
}

const app = (text) => ({ 'srv/salt/app.sls': text });

const MISTAKES = [
  ['inlcude:\n  - lib', "1:1: ID 'inlcude'", "Did you mean 'include'?"],
  ['include:\n', '1:1:', 'It is empty'],
  ['include:\n  - [a]', '2:5:', 'is not the name of an SLS'],
  ['include:\n  - usr: lib', '2:5:', "Did you mean 'user'?"],
  ['a:\n  test.nop:\n', '2:3:', 'trailing colon'],
  ['a:\n  test.nop:\n    name: x', '2:3:', "Put '- ' before"],
  ['a:\n  test.nop:\n    - name:x', '3:7:', "'name:x'"],
  ['a:\n  test:\n    - name: x', '2:3:', 'no function'],
  ['a:\n  test.nop: []\n  test.fail: []', '3:3:', 'multiple state declarations'],
  ['a:\n  test.nop:\n    - names: x', '3:7:', "'names' a list"],
  ['a:\n  test.nop:\n    - names:\n      - x: y', '4:9:', 'a list of arguments'],
  ['a:\n  test.nop:\n    - require:\n      - pkg.installed: b', '4:9:', "Did you mean 'pkg'?"],
  ['a:\n  test.nop:\n    - require:\n      test: b', '4:7:', "in the same item as 'require'"],
  ['mail: test.nop\nb:\n  test.nop:\n    - require_in:\n      - test: mial', '5:9:', "Did you mean 'mail'?"],
  ['mail: test.nop\nb:\n  test.nop:\n    - watch_in:\n      - file: mail', '5:9:', 'but it has: test'],
  ['mail: test.nop\nextend:\n  mial:\n    test: []', '3:3:', "Did you mean 'mail'?"],
  ['a: test.nop\nyes: test.nop', '2:1:', 'Put it in quotes'],
];
for (const [text, where, advice] of MISTAKES) {
  test(`points at the mistake in ${JSON.stringify(text)}`, async () => {
    const [first, ...others] = await failuresOf(compile(app(text)));
    assert.ok(first.includes(`/app.sls:${where}`) && first.includes(advice), first);
    assert.deepEqual(others, []);
  });
}

test('one pass reports the errors of every file', async () => {
  const failures = await failuresOf(
    compile({
      ...app('include: [broken, absent, twin]\nshared: test.nop'),
      'srv/salt/broken.sls': 'a: b: c',
      'srv/salt/twin.sls': '\nshared: test.nop',
    }),
  );
  assert.equal(failures.length, 3);
  assert.match(failures[0], /broken\.sls:1:5/);
  assert.match(failures[1], /app\.sls:1:19: No matching sls found for 'absent'/);
  assert.match(failures[2], /twin\.sls:2:1: conflicting IDs[^]*first declared at .*app\.sls:2:1/);
});

test('the errors of one pass are capped', async () => {
  const failures = await failuresOf(compile(app('{% for i in range(500) %}\n{{ i }}: test.nop\n{% endfor %}')));
  assert.equal(failures.length, MAX_COMPILE_ERRORS + 1);
  assert.match(failures.at(-1), /more errors/);
});

test('a missing SLS names the roots, a near name and the environment that has it', async () => {
  const files = { 'srv/salt/mail/init.sls': '', 'srv/user_salt/mial.sls': '', ...app('include: [mial]') };
  const [named] = await failuresOf(compile(files, ['mial']));
  assert.match(named, /mial\.sls and mial\/init\.sls in .*srv\/salt\.\nDid you mean 'mail'\?\n.*add saltenv=user/);
  assert.match((await failuresOf(compile(files)))[0], /write '- user: mial'/);
  assert.match((await failuresOf(compile(files, ['app.sls'])))[0], /Did you mean 'app'\?/);
});

test('what Salt ignores in silence gets a warning', async () => {
  const { chunks, warnings } = await compile(
    app('a:\n  test.nop:\n    - name: 80\n    - require_in: b\n    - use: [absent]\nb: test.nop\nexclude: [{ids: b}]'),
  );
  assert.deepEqual(
    chunks.map(({ name }) => name),
    ['a', 'b'],
  );
  assert.deepEqual(warnings.map(({ location }) => location.line).sort(), [3, 4, 5, 7]);
});

test('prereq and prereq_in mark both sides', async () => {
  const { low } = await compile(
    app('a: {test.nop: [prereq: [b]]}\nb: test.nop\nc: {test.nop: [prereq_in: [test: d]]}\nd: test.nop'),
  );
  assert.deepEqual(low.b.prerequired, [{ test: 'a' }]);
  assert.deepEqual(low.c.prerequired, [{ test: 'd' }]);
  assert.deepEqual(low.d.prereq, [{ test: 'c' }]);
});

test('a requisite that is added to one state does not reach another through an anchor', async () => {
  const { low } = await compile(
    app('a: &same {test.nop: [require: [z]]}\nb: *same\nc: {test.nop: [require_in: [a, z]]}\nz: test.nop'),
  );
  assert.deepEqual(low.a.require, ['z', { test: 'c' }]);
  assert.deepEqual(low.b.require, ['z']);
});

test('an excluded SLS leaves no requisite behind', async () => {
  const { low } = await compile({
    ...app('include: [lib]\nexclude: [sls: lib]\na: test.nop'),
    'srv/salt/lib.sls': 'b: {test.nop: [require_in: [a]]}',
  });
  assert.deepEqual(Object.keys(low), ['a']);
  assert.equal(low.a.require, undefined);
});

test('an extended argument remembers what it replaced', async () => {
  const { chunks } = await compile({
    'srv/salt/lib.sls': 'a:\n  test.nop:\n    - port: 1',
    ...app('include: [lib]\nextend:\n  a:\n    test:\n      - port: 2'),
  });
  const { line, replaced } = chunks[0].low.originOf('port');
  assert.deepEqual([line, replaced[0].value, replaced[0].origin.line], [5, 1, 3]);
});

test('an include may give defaults, and may glob in another environment', async () => {
  const { chunks } = await compile({
    ...app("include:\n  - lib: {defaults: {who: ann}}\n  - user: 'mine.*'"),
    'srv/salt/lib.sls': '{{ who }}: test.nop',
    'srv/user_salt/mine/one.sls': 'one: test.nop',
  });
  assert.deepEqual(
    chunks.map(({ saltenv, id }) => `${saltenv}:${id}`),
    ['base:ann', 'user:one'],
  );
});

test('an empty name stands for the ID, with no warning', async () => {
  const { chunks, warnings } = await compile(app('a:\n  test.nop:\n    - name:\n'));
  assert.equal(chunks[0].name, 'a');
  assert.deepEqual(warnings, []);
});
