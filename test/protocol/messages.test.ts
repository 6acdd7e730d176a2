import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { toDict, toPlain } from '../../src/base/python/data.ts';
import { PyDict } from '../../src/base/python/dict.ts';
import { repr } from '../../src/base/python/repr.ts';
import { PyFloat, PyTuple } from '../../src/base/python/value.ts';
import { Settings } from '../../src/base/settings/settings.ts';
import { UntrustedError } from '../../src/base/untrusted.ts';
import { judge } from '../../src/dom0/report/verdict.ts';
import { Secrets } from '../../src/language/secrets/secrets.ts';
import { parseWorkerMessage } from '../../src/protocol/from-worker/worker-messages.ts';
import { decodeJob, encodeJob } from '../../src/protocol/job.ts';
import { MAX_MESSAGE_BYTES } from '../../src/protocol/limits.ts';
import { encodeValue, wireValue } from '../../src/protocol/wire-value.ts';
import { paintFor } from '../../src/ui/colour.ts';
import { formatDocument, FORMATS, formatText, isDocument } from '../../src/ui/output/format.ts';
import { causesOf } from '../../src/ui/verdict.ts';
import { encodeResult } from '../../src/worker/fit.ts';

const SEEDED = { seed: 45, numRuns: 200 };
const CALL = { fn: 'state.apply', args: [], keywords: new PyDict() };

const text = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.constantFrom('\x1b[2J', 'a\rb', '\r\r\n', '\u202e', '\x9b', '\ud800'),
);
const key = fc.oneof(text, fc.integer(), fc.constant(null), fc.constant(new PyTuple([1])), fc.uint8Array());
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(key, fc.boolean(), fc.bigInt({ min: 2n ** 60n, max: 2n ** 90n })),
    fc.double().map((number) => new PyFloat(number)),
    fc.uint8Array(),
    fc.array(tie('value'), { maxLength: 4 }),
    fc.array(tie('value'), { maxLength: 4 }).map((items) => new PyTuple(items)),
    fc.array(fc.tuple(key, tie('value')), { maxLength: 4 }).map((pairs) => new PyDict(pairs)),
  ),
}));

const parse = (message) => parseWorkerMessage(Buffer.from(JSON.stringify(message)));
const resultOf = (wire) => ({ type: 'result', value: wire, exitCode: 0, notes: [] });

function assertPrintable(data) {
  if (typeof data === 'string') assert.doesNotMatch(data.replaceAll('\r\n', ''), /[^\P{Cc}\t\n]|[\p{Cf}\p{Cs}]/u);
  else for (const part of Object.entries(data ?? {}).flat()) assertPrintable(part);
}

test('a value crosses the wire with its types and its order', () => {
  const crossed = (sent) => wireValue(JSON.parse(JSON.stringify(encodeValue(sent))), 'value');
  fc.assert(
    fc.property(value, (sent) => assert.equal(repr(crossed(sent)), repr(sent))),
    SEEDED,
  );
});

test('all the text of a result comes out printable', () => {
  const property = fc.property(value, text, (sent, words) => {
    const result = parse({ ...resultOf(encodeValue(sent)), error: words, notes: [words] });
    assertPrintable([toPlain(result.value), result.error, result.notes]);
    assert.doesNotMatch(result.error + result.notes[0], /\n/);
  });
  fc.assert(property, SEEDED);
});

test('any result can be shown in every format, with no control character', () => {
  const output = { settings: new Settings(new PyDict()), paint: paintFor(false) };
  const fields = ['result', 'changes', 'comment', 'warnings', 'duration', 'start_time', '__run_num__'];
  const state = fc.tuple(...fields.map((name) => fc.tuple(fc.constant(name), value))).map((pairs) => new PyDict(pairs));
  const report = fc
    .array(
      fc.tuple(
        text.map((id) => `a_|-${id}_|-b_|-c`),
        state,
      ),
      { maxLength: 2 },
    )
    .map((pairs) => new PyDict(pairs));
  const property = fc.property(fc.oneof(value, report), fc.boolean(), (sent, failed) => {
    const { value } = parse(resultOf(encodeValue(sent)));
    const document = (format) =>
      formatDocument(
        format,
        new PyDict([
          ['work', value],
          ['mail', 1],
        ]),
        output,
      );
    assert.equal(JSON.parse(document('json')).mail, 1);
    const texts = FORMATS.map((format) =>
      isDocument(format) ? document(format) : formatText(format, { name: 'work', value, failed }, output),
    );
    assert.doesNotMatch([...texts, ...causesOf({ value, verdict: 'error' })].join(), /[^\P{Cc}\t\n]/u);
  });
  fc.assert(property, SEEDED);
});

test('all the text of an event comes out printable', () => {
  const property = fc.property(text, (words) => {
    const location = { file: words, line: 1, sourceLine: words };
    const diagnostic = { message: words, hint: words, headline: words, location, trail: [{ what: words, location }] };
    const state = { id: words, fn: words, comment: words, result: null, changed: false, durationMs: 1 };
    for (const type of ['warning', 'log', 'state-started', 'state-ended', 'output']) {
      const event = { type, diagnostic, state, level: 'info', message: words, id: words, fn: words, line: words };
      assertPrintable(parse({ type: 'event', event }));
    }
  });
  fc.assert(property, SEEDED);
});

test('any JSON in any place gives a message or a refusal', () => {
  const tags = fc.constantFrom('int', 'float', 'bytes', 'tuple', 'list', 'dict');
  const { wire } = fc.letrec((tie) => ({
    wire: fc.oneof(
      { maxDepth: 3 },
      fc.jsonValue(),
      fc.tuple(tags, fc.oneof(text, fc.array(tie('wire'))), fc.jsonValue()),
    ),
  }));
  const property = fc.property(wire, (junk) => {
    for (const message of [junk, resultOf(junk), { type: 'event', event: junk }, { type: 'file', request: junk }]) {
      try {
        assert.equal(parse(message).type, message.type);
      } catch (error) {
        assert.ok(error instanceof UntrustedError, error);
      }
    }
  });
  fc.assert(property, SEEDED);
});

test('a report is OK only if every planned state is in it and none failed', () => {
  const results = fc.array(fc.constantFrom(true, true, true, null, false, 'True', 1, undefined), { maxLength: 4 });
  const property = fc.property(results, fc.nat(4), fc.constantFrom(0, 0, 2), (states, planned, exitCode) => {
    const report = new PyDict(states.map((result, n) => [`test_|-${n}_|-x_|-nop`, toDict({ result })]));
    const verdict = judge(CALL, parse({ ...resultOf(encodeValue(report)), exitCode }), planned);
    const good = exitCode === 0 && states.length >= planned && states.every((one) => one === true || one === null);
    assert.deepEqual([verdict.verdict, verdict.exitCode === 0], [good ? 'ok' : 'error', good]);
  });
  fc.assert(property, SEEDED);
  for (const other of [true, [], 'OK', toDict({ a: 1 })]) {
    assert.equal(judge(CALL, { value: other, exitCode: 0 }).verdict, 'error');
  }
});

test('values that would cost dom0 dearly are refused', () => {
  const deep = Array.from({ length: 200 }).reduce((inner) => ['list', [inner]], 1);
  assert.throws(() => parse(resultOf(deep)), /nested more than 256 deep/);
  assert.throws(() => parse(resultOf(['list', Array(1_000_001).fill(0)])), /more than 1000000 values/);
  assert.throws(() => parse(resultOf('\n'.repeat(2e6))), /more than \d+ bytes to show/);
  assert.throws(() => parse(resultOf(['int', '9'.repeat(5000)])), /at most 4300/);
  assert.throws(() => parse(resultOf(['dict', [['tuple', [['tuple', []]]], 1]])), /malformed dict/);
});

test('a report that is too long is cut between lines, with a note, and any other result is refused', () => {
  const [key, text] = ['cmd_|-a_|-a_|-run', 'a line\n'.repeat(MAX_MESSAGE_BYTES / 7)];
  assert.throws(() => encodeResult({ value: text, exitCode: 0 }), /its result is larger than/);
  const result = parseWorkerMessage(encodeResult({ value: toDict({ [key]: text }), exitCode: 0 }).subarray(8));
  assert.match(result.value.get(key).slice(-60), /\na line\n\[\d+ more characters\]$/);
  assert.match(result.notes[0], /cut short/);
});

test('a job holds no setting outside the allow-list, and of an origin only its file and line', () => {
  const origin = { file: '/srv/pillar/a.sls', line: 3, sourceLine: 'a: hidden', replaced: [{ value: 'hidden' }] };
  const settings = new Settings(toDict({ id: 'dom0', env_order: ['user'], grains: { a: 'hidden' }, mine: 'hidden' }));
  const secrets = new Secrets(settings);
  secrets.add('hidden');
  const wire = encodeJob({
    secrets,
    id: 'work',
    klass: 'AppVM',
    call: CALL,
    settings,
    pillar: new PyDict().set('a', 1, origin),
  });
  assert.doesNotMatch(JSON.stringify(wire), /hidden/);
  const job = decodeJob(wire);
  assert.deepEqual(toPlain(job.settings.values), { id: 'work', env_order: ['user'] });
  assert.deepEqual(job.pillar.originOf('a'), { file: '/srv/pillar/a.sls', line: 3 });
});
