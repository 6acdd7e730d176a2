import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { toPlain } from '../../src/base/python/data.ts';
import { PyDict } from '../../src/base/python/dict.ts';
import { findSite } from '../../src/cli/site.ts';
import { openFileServers } from '../../src/dom0/fileserver/open.ts';
import { startProgram } from '../../src/dom0/job/start-program.ts';
import { loadSettings } from '../../src/dom0/settings/load.ts';
import { Secrets } from '../../src/language/secrets/secrets.ts';
import { Relay } from '../../src/protocol/from-worker/relay.ts';
import { runSession } from '../../src/protocol/from-worker/session.ts';
import { greetWorker, loaderFor } from '../../src/protocol/from-worker/worker-process.ts';
import { MAX_LOG_EVENTS } from '../../src/protocol/limits.ts';
import { MINION, tree } from '../support/qctl.ts';

/** What each stand-in can use to speak frames. */
const PRELUDE = `
  const send = (message, body = Buffer.alloc(0)) => {
    const [lengths, header] = [Buffer.alloc(8), Buffer.from(JSON.stringify(message))];
    lengths.writeUInt32BE(header.length);
    lengths.writeUInt32BE(body.length, 4);
    return new Promise((resolve) => process.stdout.write(Buffer.concat([lengths, header, body]), resolve));
  };
  const toTarget = (body) => send({ type: 'stdin' }, body);
  const finish = (value) => send({ type: 'result', value: JSON.stringify(value), exitCode: 0, notes: [] });
  const frames = (async function* (held = Buffer.alloc(0)) {
    for await (const chunk of process.stdin) {
      held = Buffer.concat([held, chunk]);
      while (held.length >= 8) {
        const middle = 8 + held.readUInt32BE(0), end = middle + held.readUInt32BE(4);
        if (held.length < end) break;
        const header = JSON.parse(held.subarray(8, middle));
        if (header.type !== 'heartbeat') yield { ...header, text: String(held.subarray(middle, end)) };
        held = held.subarray(end);
      }
    }
  })();
  const next = async () => (await frames.next()).value;
  const ask = async (request) => (await send({ type: 'file', request }), next());`;

const { root } = tree({
  'etc/salt/minion': MINION.replace('@ROOT@/srv/user_pillar', '@ROOT@/srv/salt/pillar'),
  'srv/salt/a.sls': 'served',
  'srv/salt/.git/config': 'hidden',
  'srv/salt/pillar/inner.sls': 'hidden',
  'srv/pillar/outer.sls': 'hidden',
});
fs.symlinkSync('../pillar/outer.sls', path.join(root, 'srv/salt/link.sls'));
const site = findSite({});
const settings = loadSettings(site, `${root}/etc/salt`, assert.fail);

/** Serves a worker that runs `body`. Its target is a shell script, and `before` is its login profile. */
async function serve(t, body, { target = 'exec sleep 60', before = '' } = {}) {
  const code = Buffer.from(`${PRELUDE} (async () => { await next(); ${body} })();`);
  const programs = await Promise.all([
    startProgram('sh', ['-c', `${before}\nexec "$0" -e "$1"`, process.execPath, loaderFor(code)]),
    startProgram('sh', ['-c', target]),
  ]);
  t.after(() => Promise.all(programs.map((program) => program.end())));
  const worker = await greetWorker(programs[0]);
  programs[0].stdin.write(code);
  const events = [];
  const call = { fn: 'test.ping', args: [], keywords: new PyDict() };
  const result = await runSession({
    job: { id: 'work', klass: 'AppVM', call, settings, pillar: new PyDict(), secrets: new Secrets(settings) },
    worker,
    target: programs[1],
    files: openFileServers(site, settings, assert.fail).filesForQubes,
    emit: (event) => events.push(event),
    stop: new AbortController().signal,
  });
  return { value: JSON.parse(toPlain(result.value)), events, target: programs[1] };
}

const MISBEHAVIOUR = {
  garbage: [`process.stdout.write('\\x1b[2Jgarbage')`, /broke the protocol: a frame claims an impossible size/],
  'half a frame': [`process.stdout.write(Buffer.from([0, 0, 0, 9, 0, 0, 0, 0, 1]), () => process.exit())`, /cut short/],
  'an exit with no result': [`console.error('\\x1b[2Jbye'); process.exit(0)`, { message: /status 0/, hint: '_[2Jbye' }],
  "qrexec's status for a dead disposable": ['process.exit(255)', /its disposable died/],
  'a call to qubesd': [`send({ type: 'admin.vm.List' })`, /message.type is not one of/],
  'endless events': [
    `for (;;) await send({ type: 'event', event: { type: 'state-started', id: 'x'.repeat(4e6), fn: '' } })`,
    /events come to more than/,
  ],
  'a flood of tiny frames': [
    `for (let i = 0; i < 2e5; i++) toTarget(Buffer.from('x')); finish(1)`,
    /more bytes came than/,
  ],
  'a flood for a target that does not read': [`for (;;) await toTarget(Buffer.alloc(1e5))`, /more bytes came than/],
};

for (const [name, [body, expected]] of Object.entries(MISBEHAVIOUR)) {
  test(`${name} from a worker is an error with its cause`, (t) => assert.rejects(serve(t, body), expected));
}

test('a login profile may print before the worker, but not without end', async (t) => {
  assert.equal((await serve(t, 'finish(1)', { before: 'printf "Welcome\\033[1m"' })).value, 1);
  await assert.rejects(
    serve(t, '', { before: 'exec yes' }),
    /did not start: more than \d+ bytes came before the greeting/,
  );
});

test('a worker waits for its code on a stdin that does not block', async (t) => {
  const before = 'python3 -c "import os; os.set_blocking(0, False)"';
  assert.equal((await serve(t, 'finish(1)', { before })).value, 1);
});

test('a worker gets what the roots serve, and no pillar file, .git or path outside', async (t) => {
  const paths = [
    'a.sls',
    'pillar/inner.sls',
    'link.sls',
    '.git/config',
    '../pillar/outer.sls',
    `${root}/srv/pillar/outer.sls`,
  ];
  const { value } = await serve(
    t,
    `const answers = [await ask({ type: 'list', saltenv: 'base', path: '' })];
    for (const path of ${JSON.stringify(paths)}) {
      answers.push(await ask({ type: 'read', saltenv: 'base', path, stream: 0, source: '${root}/srv/pillar/outer.sls' }));
    }
    finish(answers);`,
  );
  const [listing, served, ...refused] = value;
  assert.deepEqual(listing.value.files, ['a.sls']);
  assert.equal(served.text, 'served');
  for (const answer of refused) assert.ok(answer.error.message);
});

test('a frame that a target writes reaches the worker as bytes, and dom0 does not act on it', async (t) => {
  const target = String.raw`printf '\0\0\0\017\0\0\0\0{"type":"stop"}'; exec sleep 60`;
  const { value } = await serve(t, 'finish(await next())', { target });
  assert.deepEqual(value, { type: 'stdout', text: '\0\0\0\x0f\0\0\0\0{"type":"stop"}' });
});

for (const stream of ['stdout', 'stderr']) {
  test(`a target that floods its ${stream} is held back until its worker reads`, async () => {
    const [chunk, chunks] = [Buffer.alloc(65536), 200];
    const flood = Readable.from(Array(chunks).fill(chunk), { objectMode: false });
    const target = {
      stdout: Readable.from([]),
      stderr: Readable.from([]),
      [stream]: flood,
      exited: Promise.resolve(0),
    };
    const worker = new PassThrough();
    new Relay(target, worker);
    // All is in memory, so an unchecked flood has passed long before these turns of the event loop have.
    for (let turn = 0; turn < 2 * chunks; turn++) await setImmediate();
    assert.ok(worker.writableLength < 4 * chunk.length, `dom0 holds ${worker.writableLength} bytes`);
    let received = 0;
    for await (const bytes of worker) if ((received += bytes.length) > chunks * chunk.length) break;
  });
}

test('warnings past the limit are dropped, with one that says so', async (t) => {
  const log = `{ type: 'event', event: { type: 'log', level: 'error', message: 'x' } }`;
  const { events } = await serve(t, `for (let i = 0; i < ${MAX_LOG_EVENTS + 9}; i++) send(${log}); finish(1)`);
  assert.equal(events.length, MAX_LOG_EVENTS + 1);
  assert.match(events.at(-1).diagnostic.message, /only the first/);
});
