import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { toPlain } from '../../src/base/python/data.ts';
import { PyDict } from '../../src/base/python/dict.ts';
import { openFileServers } from '../../src/dom0/fileserver/open.ts';
import { startProgram } from '../../src/dom0/job/start-program.ts';
import { loadSettings } from '../../src/dom0/settings/load.ts';
import { findSite } from '../../src/dom0/settings/site.ts';
import { Secrets } from '../../src/language/secrets/secrets.ts';
import { runSession } from '../../src/protocol/from-worker/session.ts';
import { greetWorker, loaderFor } from '../../src/protocol/from-worker/worker-process.ts';
import { MAX_LOG_EVENTS } from '../../src/protocol/limits.ts';
import { MINION, tree } from '../support/qctl.ts';

/** What each stand-in can use to speak frames. */
const PRELUDE = `
  const frame = (kind, payload) => {
    const header = Buffer.alloc(5, kind);
    header.writeUInt32BE(payload.length, 1);
    return new Promise((resolve) => process.stdout.write(Buffer.concat([header, payload]), resolve));
  };
  const send = (message) => frame(0, Buffer.from(JSON.stringify(message)));
  const finish = (value) => send({ type: 'result', value: JSON.stringify(value), exitCode: 0, notes: [] });
  const frames = (async function* (held = Buffer.alloc(0)) {
    for await (const chunk of process.stdin) {
      held = Buffer.concat([held, chunk]);
      for (let end; held.length >= 5 && held.length >= (end = 5 + held.readUInt32BE(1)); held = held.subarray(end)) {
        yield { kind: held[0], text: String(held.subarray(5, end)) };
      }
    }
  })();
  const next = async () => (await frames.next()).value;
  const ask = async (request) => (await send({ type: 'file', request }), (await next()).text);`;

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
  garbage: [`process.stdout.write('\\x1b[2Jgarbage')`, /broke the protocol: a frame is of an unknown kind/],
  'half a frame': [`process.stdout.write(Buffer.from([0, 0, 0, 0, 9, 1]), () => process.exit())`, /cut short/],
  'an exit with no result': [`console.error('\\x1b[2Jbye'); process.exit(0)`, { message: /status 0/, hint: '_[2Jbye' }],
  "qrexec's status for a dead disposable": ['process.exit(255)', /its disposable died/],
  'a call to qubesd': [`send({ type: 'admin.vm.List' })`, /message.type is not one of/],
  'endless events': [
    `for (;;) await send({ type: 'event', event: { type: 'state-started', id: 'x'.repeat(4e6), fn: '' } })`,
    /events come to more than/,
  ],
  'a flood of tiny frames': [
    `for (let i = 0; i < 2e5; i++) frame(1, Buffer.from('x')); finish(1)`,
    /more bytes came than/,
  ],
  'a flood for a target that does not read': [`for (;;) await frame(1, Buffer.alloc(1e5))`, /more bytes came than/],
};

for (const [name, [body, expected]] of Object.entries(MISBEHAVIOUR)) {
  test(`${name} from a worker is an error with its cause`, (t) => assert.rejects(serve(t, body), expected));
}

test('a login profile may print before the worker, but not without end', async (t) => {
  assert.equal((await serve(t, 'finish(1)', { before: 'printf "Welcome\\033[1m"' })).value, 1);
  await assert.rejects(serve(t, '', { before: 'exec yes' }), /no greeting/);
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
  assert.deepEqual(JSON.parse(listing).value.files, ['a.sls']);
  assert.equal(served, 'served');
  for (const answer of refused) assert.ok(JSON.parse(answer).error.message);
});

test('a frame that a target writes reaches the worker as bytes, and dom0 does not act on it', async (t) => {
  const target = String.raw`printf '\0\0\0\0\017{"type":"stop"}'; exec sleep 60`;
  const { value } = await serve(t, 'finish(await next())', { target });
  assert.deepEqual(value, { kind: 2, text: '\0\0\0\0\x0f{"type":"stop"}' });
});

test('a target that floods is held back by a worker that does not read', async (t) => {
  const sent = path.join(root, 'out/sent');
  const target = `head -c 50000000 /dev/zero && touch ${sent}`;
  await serve(t, 'setTimeout(() => finish(1), 500)', { target });
  assert.equal(fs.existsSync(sent), false);
});

test('warnings past the limit are dropped, with one that says so', async (t) => {
  const log = `{ type: 'event', event: { type: 'log', level: 'error', message: 'x' } }`;
  const { events } = await serve(t, `for (let i = 0; i < ${MAX_LOG_EVENTS + 9}; i++) send(${log}); finish(1)`);
  assert.equal(events.length, MAX_LOG_EVENTS + 1);
  assert.match(events.at(-1).diagnostic.message, /only the first/);
});
