import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { execa } from 'execa';
import { logOf, offline, strays, variablesOf } from '../support/fleet.ts';
import { dataLimit } from '../support/memory.ts';
import { QCTL, temporaryFolder } from '../support/qctl.ts';
import { sandbox } from '../support/sandbox.ts';

/** All of qctl's data: its heap, its buffers and the stacks of its threads. */
const CAP_BYTES = 512 * 2 ** 20;

/** Stands in for a worker or an agent. It greets as one, and then does as its name says. */
const STAND_IN = String.raw`
import json, os, sys
def put(data): sys.stdout.buffer.write(data); sys.stdout.buffer.flush()
def flood(data):
    while True: put(data)
def frame(header, body=b''): return len(header).to_bytes(4, 'big') + len(body).to_bytes(4, 'big') + header + body
def message(**fields): return frame(json.dumps(fields, ensure_ascii=False).encode())
def result(value): put(message(type='result', value=value, exitCode=0, notes=[]))
def nested(value, depth): return nested(['dict', ['k', value]], depth - 1) if depth else value
role, name = sys.argv[1:]
put(b'qctl worker\n' if role == 'worker' else b'\n\0qctl-agent\0')
{
    'huge-frame': lambda: flood(b'\xff' * 65536),
    'deep-value': lambda: put(frame(b'[' * 9_000_000)),
    'many-values': lambda: put(frame(b'[' + b'{},' * 5_000_000 + b'0]')),
    'many-lines': lambda: result(nested('\n' * 8_000_000, 100)),
    'tiny-frames': lambda: flood(frame(b'{"type":"stdin"}', b'x') * 10_000),
    'many-events': lambda: flood(message(type='event', event=dict(type='state-started', id='x' * 10**6, fn=''))),
    'largest-result': lambda: result(['list', ['é' * 5_000_000] + [['dict', []]] * 240_000]),
    'huge-answer': lambda: flood(b'\xff' * 65536),
    'deep-answer': lambda: put(frame(b'[' * 30_000_000)),
    'wide-answer': lambda: put(frame(b'[' + b'{},' * 10_000_000 + b'0]')),
    'endless-stderr': lambda: (os.dup2(2, 1), flood(b'y' * 65536)),
}[name]()
sys.stdin.buffer.read()`;

/** A target that reads nothing, and ends when it is hung up on. */
const DEAF = `exec python3 -Sc 'import select; p = select.poll(); p.register(0, select.POLLRDHUP); p.poll()'`;

const WORKERS = {
  'huge-frame': /impossible size/,
  'deep-value': /nested more than/,
  'many-values': /more than 1000000 values/,
  'many-lines': /bytes to show/,
  'tiny-frames': /more bytes came than/,
  'many-events': /events come to more than/,
  'largest-result': /^OK/,
};
const AGENTS = {
  'huge-answer': /impossible size/,
  'deep-answer': /nested more than/,
  'wide-answer': /more than \d+ values/,
  'endless-stderr': /bytes on stderr/,
};

const names = ['work', ...Object.keys({ ...WORKERS, ...AGENTS })].sort();
const box = await sandbox(undefined, {
  fleet: { form: 'folders', qubes: Object.fromEntries(names.map((name) => [name, offline({ running: true })])) },
});

/** A qrexec-client that puts the stand-ins in place. Disposables are numbered in the order of their qubes' names. */
function clientFor(role, qubes) {
  const folder = temporaryFolder();
  const cases = qubes.toSorted().map((name, n) => {
    const standIn = `exec python3 -S ${folder}/stand-in.py ${role} ${name}`;
    return role === 'agent' ? `${name}) ${standIn};;` : `disp-*-${n + 1}) ${standIn};; ${name}) ${DEAF};;`;
  });
  const script = `#!/bin/sh\ncase $2 in ${cases.join('\n')} esac\nexec ${variablesOf(box).QCTL_QREXEC_CLIENT} "$@"`;
  fs.writeFileSync(`${folder}/stand-in.py`, STAND_IN);
  fs.writeFileSync(`${folder}/client`, script, { mode: 0o755 });
  return `${folder}/client`;
}

const verdictOf = (qube) => /output: (.*)\n.* exit code: \d+\n$/.exec(logOf(box, qube).slice(-1000))[1];

for (const [role, verdicts, format] of [
  ['worker', WORKERS, 'nested'],
  ['worker', { 'many-lines': WORKERS['many-lines'], 'largest-result': /^OK/ }, 'json'],
  ['agent', AGENTS, 'nested'],
]) {
  test(`under a cap on memory, each hostile ${role} gets its verdict and the next qube its turn (${format})`, async () => {
    const qubes = Object.keys(verdicts);
    const args = [
      '--skip-dom0',
      `--targets=${qubes.join()},work`,
      '--max-concurrency=1',
      `--out=${format}`,
      'test.ping',
    ];
    const env = { ...variablesOf(box), QCTL_QREXEC_CLIENT: clientFor(role, qubes) };
    const capped = [dataLimit(CAP_BYTES), '--core=0', process.execPath, QCTL, ...args];
    const run = await execa('prlimit', capped, { env, reject: false, stdout: 'ignore' });
    assert.deepEqual([run.exitCode, await strays(box)], [1, names], run.stderr.slice(-2000));
    for (const [qube, verdict] of Object.entries({ ...verdicts, work: /^OK/ }))
      assert.match(verdictOf(qube), verdict, qube);
  });
}
