import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { QctlError } from '../../src/base/diagnostics/diagnostic.ts';
import { checkArguments, checkRequisites } from '../../src/engine/apply/check.ts';
import { arg } from '../../src/engine/context/arg.ts';
import { change, unchanged } from '../../src/engine/context/plan.ts';
import { HostLostError } from '../../src/engine/host/host.ts';
import { temporaryFolder } from '../support/qctl.ts';
import { chunksOf, contextWith, runStates } from '../support/run-states.ts';

const changing = (apply, more = {}) => ({ summary: '', args: {}, plan: () => change({ new: 1 }, apply), ...more });
const throwing = (error) => changing(() => Promise.reject(error));

test('a dry run never applies, not even for a watch, a prereq or a listener', async () => {
  const never = () => assert.fail('applied');
  const states = {
    'x.change': changing(never),
    'x.react': changing(never, { plan: () => unchanged(''), onWatch: changing(never).plan }),
  };
  const yaml = `
a: {x: [change]}
b: {x: [change, prereq: [a]]}
c: {x: [react, watch: [a]]}
d: {x: [react, listen: [a]]}`;
  assert.equal((await runStates(yaml, { states, test: true })).outcomes, 'b=null a=null c=null d=true listener_d=null');
});

test('what a state throws fails it alone, with its hint and no stack', async () => {
  const states = { 'x.fail': throwing(new QctlError('no luck', { hint: 'Try this.' })) };
  const { byId, outcomes, failed } = await runStates('a: {x: [fail]}\nb: {test: [nop]}', { states });
  assert.deepEqual(
    [outcomes, failed, byId.a.comment, byId.a.changes],
    ['a=false b=true', true, 'no luck\nTry this.', {}],
  );
});

test('a lost host ends the run, keeps the results so far and reports the rest', async () => {
  const states = { 'x.lose': throwing(new HostLostError('the qube died')) };
  const yaml = 'a: {test: [nop]}\nb: {x: [lose, failhard: true, retry: true]}\nc: {test: [nop, onfail: [b]]}';
  const { byId, outcomes } = await runStates(yaml, { states });
  assert.deepEqual(
    [outcomes, byId.b.comment, byId.c.comment],
    ['a=true b=false c=false', 'the qube died', 'not run: the qube died'],
  );
});

test('once stopped, the running state ends and no other starts', async () => {
  const stopper = new AbortController();
  const states = { 'x.stop': changing(() => stopper.abort()) };
  const yaml = 'a: {x: [stop, retry: {until: false, interval: 600}]}\nb: {test: [nop]}';
  const { byId, outcomes, failed, events } = await runStates(yaml, { states, stop: stopper.signal });
  assert.deepEqual([outcomes, failed, byId.b.comment], ['a=true b=false', true, 'not run: interrupted']);
  assert.deepEqual(
    events.map((event) => event.type),
    ['planned', 'state-started', 'state-ended', 'state-ended'],
  );
});

test('an unknown argument is a warning with its place and a near name', async () => {
  const { outcomes, warnings } = await runStates('a:\n  cmd:\n    - wait\n    - uses_vt: true');
  assert.equal(outcomes, 'a=true');
  assert.match(warnings.join(), /^s\.sls:4:7: cmd.wait has no argument 'uses_vt'.*Did you mean 'use_vt'\?$/s);
});

test('a state fails, without running, on an unsupported argument, a strict one, or in the wrong place', async () => {
  const never = () => assert.fail('applied');
  const states = {
    'x.partial': changing(never, { args: { fancy: arg.unsupported('Do without.') } }),
    'x.strict': changing(never, { strictArgs: true }),
    'x.dom0': changing(never, { dom0Only: true }),
  };
  const { byId } = await runStates('a: {x: [partial, fancy: 1]}\nb: {x: [strict, odd: 1]}\nc: {x: [dom0]}', { states });
  assert.match(byId.a.comment, /'fancy' is not supported/);
  assert.match(byId.b.comment, /no argument 'odd'/);
  assert.match(byId.c.comment, /only in dom0/);
});

test('a cycle fails its own states and shows its path', async () => {
  const yaml = `
a: {test: [nop, require: [b]]}
b: {test: [nop, watch: [c]]}
c: {test: [nop, onchanges: [a]]}
d: {test: [nop]}`;
  const { byId, outcomes } = await runStates(yaml);
  assert.equal(outcomes, 'c=false b=false a=false d=true');
  assert.match(byId.b.comment, /test: a -\(require\)-> test: b -\(watch\)-> test: c -\(onchanges\)-> test: a/);
});

test('a chain of prereqs runs from its far end, after what the target requires', async () => {
  const yaml = `
deploy: {test: [succeed_with_changes, require: [fetch]]}
stop: {test: [succeed_with_changes, prereq: [deploy]]}
drain: {test: [succeed_with_changes, prereq: [stop]]}
fetch: {test: [nop]}`;
  assert.equal((await runStates(yaml)).outcomes, 'fetch=true drain=true stop=true deploy=true');
});

test('a watch also follows a state that failed without changes, and a listen that names nothing fails', async () => {
  const yaml = `
a: {test: [succeed_with_changes]}
b: {test: [fail_without_changes, watch: [a]]}
c: {test: [nop, listen: [{test: nobody}]]}`;
  assert.equal((await runStates(yaml)).outcomes, 'a=true b=true c=true listener_c=false');
});

test('a chain of 10,000 requisites, each a glob, needs no deep stack', async () => {
  const link = (n) => `s${n}x: {test: [nop, require: [{test: 's${n + 1}x*'}]]}`;
  const yaml = [...Array.from({ length: 9999 }, (_, n) => link(n)), 's9999x: {test: [nop]}'].join('\n');
  const { byId, failed } = await runStates(yaml);
  assert.deepEqual([failed, byId.s9999x.__run_num__, byId.s0x.__run_num__], [false, 0, 9999]);
});

test('a slot keeps quoted commas and brackets, and a malformed one fails its state', async () => {
  const yaml = `
a: {test: [show_notification, text: "__slot__:salt:test.arg('x, (y)', key=v).args ~ z"]}
b: {test: [show_notification, text: "__slot__:salt:test.echo(text='x, (y) ~') ~ z"]}
c: {test: [show_notification, text: "__slot__:salt:test.echo(x"]}`;
  const { byId, outcomes } = await runStates(yaml);
  assert.deepEqual([outcomes, byId.b.comment], ['a=false b=true c=false', 'x, (y) ~z']);
});

test("umask applies to a state's files", async () => {
  const file = `${temporaryFolder()}/f`;
  const plan = (_args, { host }) => change({}, () => host.write(file, Buffer.from('')));
  await runStates("a: {x: [write, umask: '077']}", { states: { 'x.write': { summary: '', args: {}, plan } } });
  assert.equal(fs.statSync(file).mode & 0o777, 0o600);
});

test('the static checks find every problem in one pass', async () => {
  const context = await contextWith();
  const chunks = chunksOf(
    context,
    `a: {cmd: [rnu]}
b: {cmd: [run, timeout: soon]}
c: {cmd: [run, require: [{file: b}], cdw: /, timeout: '__slot__:salt:test.echo(1)']}
d: {test: [nop, require: [d]]}`,
  );
  const checks = chunks.map((chunk) => checkArguments(chunk, { states: context.states, inDom0: true }));
  const errors = [...checks.flatMap((check) => check.errors), ...checkRequisites(chunks)];
  const warnings = checks.flatMap((check) => check.warnings);
  const brief = ({ location, hint }) => [location.line, hint];
  assert.deepEqual(errors.map(brief), [
    [1, "Did you mean 'cmd.run'?"],
    [2, undefined],
    [3, "Did you mean 'cmd: b'?"],
    [4, 'Remove one of these requisites.'],
  ]);
  assert.deepEqual(warnings.map(brief), [[3, "Did you mean 'cwd'?"]]);
});
