import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PyDict } from '../../src/base/python/dict.ts';
import { sourceOf } from '../../src/base/source.ts';
import { HostLostError } from '../../src/engine/host/host.ts';
import { renderData } from '../../src/engine/sls/render.ts';
import { attachLoader } from '../../src/protocol/from-python/loader.ts';
import { connectAgent } from '../../src/worker/host/agent-host.ts';
import { channelTo } from '../support/agent.ts';
import { contextWith } from '../support/run-states.ts';

const turn = (message, more) => JSON.stringify({ logs: [], secretsRead: [], message, ...more });
const call = (more) => turn({ type: 'call', kind: 'function', args: [], keywords: ['dict', []], test: false, ...more });
const render = (context, text = '') => renderData(context, sourceOf(`#!py\n${text}`, 's.sls'));

/** A context whose Python says what `reply` gives for each line that it is told. */
function withPython(reply, parts) {
  const exchange = async (line) => Buffer.from(`${reply(line.toString())}\n`);
  const process = { exchange, close() {}, distrust: (problem) => new HostLostError(problem) };
  return contextWith({ host: { startPython: () => attachLoader(process) }, ...parts });
}

const REFUSED = {
  'no JSON': ['{"logs":', /is not JSON/],
  'deep nesting': ['['.repeat(100_000), /nested more than/],
  'too many values': [`[${'0,'.repeat(3_000_001)}0]`, /holds more than/],
  'a question that is not on the list': [turn({ type: 'file', path: '/etc/shadow' }), /type is not one of/],
  'a mapping that it may not read': [turn({ type: 'read', what: 'secrets', keys: [] }), /what is not one of/],
  'a value of no kind': [turn({ type: 'returned', value: { __proto__: 1 } }), /is not a value/],
  'keywords that are no names': [call({ name: 'test.arg', keywords: ['dict', [1, 2]] }), /not a dict of names/],
  'a flood of logs': [turn({}, { logs: Array(1001).fill({ level: 'error', message: '' }) }), /at most 1000/],
  'an indent without end': [
    turn({ type: 'dump-yaml', value: 1, flow: null, allowUnicode: true, sortKeys: true, indent: 1e9 }),
    /indent is not/,
  ],
};

for (const [what, [line, cause]] of Object.entries(REFUSED)) {
  test(`a qube whose Python sends ${what} is lost`, async () => {
    await assert.rejects(
      render(await withPython(() => line)),
      (error) => error instanceof HostLostError && cause.test(error.message),
    );
  });
}

test("a qube's Python cannot nest calls without end, nor place an error outside the tree", async () => {
  const keywords = ['dict', ['string', '#!py\n']];
  const places = [{ file: '/etc/shadow', line: 1 }];
  const context = await withPython((line) =>
    line.includes('"refusal"')
      ? turn({ type: 'raised', failure: { message: JSON.parse(line)[1][3].slice(-99), places } })
      : call({ name: 'slsutil.renderer', keywords }),
  );
  await assert.rejects(
    render(context),
    ({ message, location }) => /limit of 32/.test(message) && location.file === 's.sls',
  );
});

test("a qube's Python cannot call a dry run off", async () => {
  const changes = call({ kind: 'state', name: 'test.succeed_with_changes', args: ['a'] });
  const reply = (line) =>
    line.includes('"answer"') ? turn({ type: 'returned', value: JSON.parse(line)[1][3][1][0] }) : changes;
  const host = { startPython: (await withPython(reply)).host.startPython, endState: async () => undefined };
  const result = await render(await contextWith({ host, test: true }));
  assert.ok(result instanceof PyDict);
  assert.equal(result.get('result'), null);
});

test('through a real agent, a long line arrives whole, and one without end loses nothing else', async () => {
  const host = await connectAgent(channelTo());
  try {
    const context = await contextWith({ host });
    const long = "def run(): return {'a': __salt__['test.echo']('x' * 3_000_000)}";
    assert.equal((await render(context, long)).get('a').length, 3_000_000);
    const endless = 'from qctl_loader.channel import channel\nwhile True: channel.writer.write(b"x" * 65536)';
    await assert.rejects(render(context, endless), /process has ended/);
    assert.equal((await render(context, "def run(): return {'a': 1}")).get('a'), 1);
  } finally {
    await host.close();
  }
});
