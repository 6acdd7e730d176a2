import assert from 'node:assert/strict';
import fs from 'node:fs';
import { PassThrough, Readable } from 'node:stream';
import { test } from 'node:test';
import { HostLostError } from '../../src/engine/host/host.ts';
import { PIECE_BYTES } from '../../src/engine/host/limits.ts';
import { encodeFrame } from '../../src/protocol/frames.ts';
import { AGENT_GREETING } from '../../src/protocol/greeting.ts';
import { connectAgent } from '../../src/worker/host/agent-host.ts';
import { channelTo, eventually, holdsFileIn, isAlive } from '../support/agent.ts';
import { temporaryFolder } from '../support/qctl.ts';

const GREETING = Buffer.from(AGENT_GREETING);
const IMPATIENT = { silenceSeconds: 0.2, partingSeconds: 0.2 };
const PATIENT = { silenceSeconds: 60, partingSeconds: 0.2 };
const kernel = { name: 'Linux', release: '6', version: '1' };
const FACTS = { hostname: 'work', kernel, machine: 'x86_64', cpus: 1, uid: 0, gid: 0, umask: 18, environment: {} };
const INFO = { kind: 'file', mode: 0, uid: 0, gid: 0, size: 0, atime: 0, mtime: 0, ctime: 0 };

const answer = (id, value, body) => encodeFrame({ type: 'answer', id, value }, body);
const lost = (cause) => (error) => {
  assert.ok(error instanceof HostLostError, error);
  assert.match(error.message, cause);
  return true;
};

function frameOfText(text) {
  const lengths = Buffer.alloc(8);
  lengths.writeUInt32BE(text.length);
  return Buffer.concat([lengths, Buffer.from(text)]);
}

function* forever(bytes) {
  for (;;) yield bytes;
}

/** A qube that says these things, whatever it is asked. With no status, the call stays open. */
function qube({ stdout = [], stderr = [], status }) {
  const stream = (pieces) => Readable.from(pieces).pipe(new PassThrough(), { end: status !== undefined });
  const exited = status === undefined ? new Promise(() => undefined) : Promise.resolve(status);
  return { write: async () => undefined, end() {}, stdout: stream(stdout), stderr: stream(stderr), exited };
}

/** A qube that starts well, and then sends what `reply` gives for each call. */
function turncoat(reply, timeouts = PATIENT) {
  const stdout = new PassThrough();
  let id = -1;
  async function write() {
    const pieces = ++id === 0 ? [GREETING] : id === 1 ? [answer(1, FACTS)] : reply(id);
    void (async () => {
      for await (const piece of pieces) if (!stdout.write(piece)) await new Promise((go) => stdout.once('drain', go));
    })();
  }
  return connectAgent({ ...qube({}), stdout, write }, timeouts);
}

const AT_THE_START = {
  'no Python': [{ stderr: ['bash: /usr/bin/python3: No such file or directory\n'], status: 127 }, /has no Python/],
  'no shell service': [{ status: 127 }, /no qubes.VMShell/],
  'a shell that is not bash': [
    { stdout: ["'exec' is not recognized\r\n"], status: 1 },
    /ended before the agent started/,
  ],
  'a call that is refused': [{ stderr: ['Request refused\n'], status: 126 }, /^qrexec refused the call/],
  'a failure of qrexec': [{ status: 125 }, /qrexec could not reach/],
  'a kill': [{ status: 137 }, /was killed/],
  death: [{ status: 255 }, /died/],
  'a false status of 0': [{ stdout: [GREETING], status: 0 }, /ended during the run \(status 0\)/],
  'half a frame': [{ stdout: [GREETING, answer(1, FACTS).subarray(0, 30)], status: 0 }, /middle of an answer/],
  'escapes in its last words': [{ stderr: ['\x1b[2Jgone\x07'], status: 1 }, /: _\[2Jgone_$/],
  'endless noise': [{ stdout: forever(Buffer.alloc(65536, 'y')) }, /before the greeting/],
  'endless stderr': [{ stderr: forever(Buffer.alloc(65536, 'y')) }, /on stderr/],
  garbage: [{ stdout: [GREETING, 'this is not a frame'] }, /impossible size/],
  'broken JSON': [{ stdout: [GREETING, frameOfText('{"type":')] }, /not JSON/],
  'deep nesting': [{ stdout: [GREETING, frameOfText('['.repeat(100_000))] }, /nested more than/],
  'a huge list': [{ stdout: [GREETING, frameOfText(`[${'0,'.repeat(2_000_000)}0]`)] }, /more than \d+ values/],
  'an unknown frame': [{ stdout: [GREETING, encodeFrame({ type: 'constructor' })] }, /type is not one of/],
  'a wrong shape': [{ stdout: [GREETING, answer(1, { ...FACTS, uid: '0' })] }, /facts.uid is not a whole number/],
  'an answer to nothing': [{ stdout: [GREETING, answer(7, null)] }, /not made/],
  'endless heartbeats': [{ stdout: [GREETING, ...Array(999).fill(encodeFrame({ type: 'heartbeat' }))] }, /heartbeats/],
};

for (const [what, [behaviour, cause]] of Object.entries(AT_THE_START)) {
  test(`a qube is lost, with the cause, on ${what}`, () =>
    assert.rejects(connectAgent(qube(behaviour), PATIENT), lost(cause)));
}

test('silence loses the qube, at the start and later', async () => {
  await assert.rejects(connectAgent(qube({}), IMPATIENT), lost(/did not start in the qube within 0.2 seconds/));
  const host = await turncoat(() => [], IMPATIENT);
  await assert.rejects(host.run(['true']), lost(/no answer within/));
  await assert.rejects(host.stat('/'), lost(/no answer within/));
});

test('heartbeats excuse a command, but not a call that should be quick', async () => {
  async function* slowly(last) {
    for (let beat = 0; beat < 15; beat++) {
      yield encodeFrame({ type: 'heartbeat' });
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
    yield last;
  }
  const timeouts = { ...IMPATIENT, silenceSeconds: 0.5 };
  const open = (value) => turncoat((id) => slowly(answer(id, value)), timeouts);
  await Promise.all([
    open({ pid: 1, status: 0 }).then((host) => host.run(['true'])),
    assert.rejects(
      open(null).then((host) => host.stat('/')),
      lost(/no answer/),
    ),
  ]);
});

test('a listing cannot lead out of its folder', async () => {
  for (const name of ['..', 'a/b', '']) {
    const host = await turncoat((id) => [answer(id, [{ ...INFO, name }])]);
    await assert.rejects(host.list('/'), lost(/name is not/));
  }
});

test('a file cannot be longer than was asked for, nor endless', async () => {
  const piece = Buffer.alloc(PIECE_BYTES);
  const open = () => turncoat((id) => [answer(id, null, piece)]);
  await assert.rejects((await open()).read('/f', { offset: 0, length: 1 }), lost(/more of a file/));
  await assert.rejects((await open()).read('/f'), /larger than/);
});

test("a command's output cannot be endless", async () => {
  const output = (id) => encodeFrame({ type: 'output', id, stream: 'stdout' }, Buffer.alloc(PIECE_BYTES));
  const host = await turncoat((id) => forever(output(id)));
  await assert.rejects(host.run(['true']), lost(/output without end/));
});

test('a login profile may print before the agent starts', async () => {
  const host = await connectAgent(channelTo(['sh', '-c', 'echo Welcome; printf "no newline"; echo oh >&2; exec bash']));
  assert.equal((await host.stat('/')).kind, 'directory');
  await host.close();
});

for (const [how, cut] of Object.entries({
  'loses its connection': (child) => child.stdin.destroy(),
  'gets SIGTERM': (child) => child.kill(),
})) {
  test(`an agent that ${how} ends its children and leaves no file`, async () => {
    const [channel, dir] = [channelTo(), temporaryFolder()];
    const host = await connectAgent(channel);
    const folder = await host.temporaryFolder();
    let pid;
    const running = host.run(['sh', '-c', 'sleep 60 & echo $!; wait'], { onOutput: (line) => (pid = Number(line)) });
    const content = new PassThrough();
    const writing = assert.rejects(host.write(`${dir}/f`, content), HostLostError);
    await eventually(() => pid && holdsFileIn(channel.child.pid, dir));
    cut(channel.child);
    await assert.rejects(running, HostLostError);
    content.end('late');
    await Promise.all([writing, channel.exited]);
    assert.deepEqual([fs.readdirSync(dir), fs.existsSync(folder)], [[], false]);
    await eventually(() => !isAlive(pid));
  });
}
