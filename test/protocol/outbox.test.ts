import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FrameReader } from '../../src/protocol/frames.ts';
import { MAX_STDIN_FRAME_BYTES, STDIN_WINDOW_BYTES } from '../../src/protocol/limits.ts';
import { Outbox, EVENT_BATCH_MS } from '../../src/worker/outbox.ts';

/** `sent` gives what has left since it was last called: a message's type, or the length of bytes for the target. */
function open(t) {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const reader = new FrameReader({ message: 1000, stdin: MAX_STDIN_FRAME_BYTES });
  const frames = [];
  const write = (bytes) => {
    reader.feed(bytes);
    for (let frame; (frame = reader.next());) frames.push(frame);
  };
  const typeOf = ({ type, event }) => event?.type ?? type;
  async function sent() {
    await new Promise(setImmediate);
    return frames
      .splice(0)
      .map(({ kind, payload }) => (kind === 'stdin' ? payload.length : typeOf(JSON.parse(payload))));
  }
  return { outbox: new Outbox({ write }), sent };
}

const STARTED = { type: 'state-started' };
const ended = (changed) => ({ type: 'state-ended', state: { result: true, changed } });

test('dom0 hears which state runs before it can change anything, and of a change at once', async (t) => {
  const { outbox, sent } = open(t);
  outbox.report(STARTED);
  outbox.toTarget(Buffer.alloc(1), true);
  assert.deepEqual(await sent(), [1]);
  outbox.toTarget(Buffer.alloc(2), false);
  outbox.report(ended(true));
  assert.deepEqual(await sent(), ['state-started', 2, 'state-ended']);
});

test('news of a state that changed nothing waits only briefly', async (t) => {
  const { outbox, sent } = open(t);
  outbox.report(ended(false));
  assert.deepEqual(await sent(), []);
  t.mock.timers.tick(EVENT_BATCH_MS);
  assert.deepEqual(await sent(), ['state-ended']);
});

test("what a target has no room for waits, and its input's end waits behind it", async (t) => {
  const { outbox, sent } = open(t);
  outbox.toTarget(Buffer.alloc(STDIN_WINDOW_BYTES + 3), true);
  outbox.endTarget();
  assert.deepEqual(await sent(), Array(STDIN_WINDOW_BYTES / MAX_STDIN_FRAME_BYTES).fill(MAX_STDIN_FRAME_BYTES));
  outbox.makeRoom(3);
  assert.deepEqual(await sent(), [3, 'end-stdin']);
});
