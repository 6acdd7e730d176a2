import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FrameReader } from '../../src/protocol/frames.ts';
import { MAX_STDIN_FRAME_BYTES, STDIN_WINDOW_BYTES } from '../../src/protocol/limits.ts';
import { Outbox } from '../../src/worker/outbox.ts';

test("what a target has no room for waits, and its input's end waits behind it", () => {
  const [reader, frames] = [new FrameReader({ header: 1000, body: MAX_STDIN_FRAME_BYTES }), []];
  const sent = () =>
    frames.splice(0).map(({ untrustedHeader, body }) => body.length || JSON.parse(untrustedHeader).type);
  const outbox = new Outbox({ write: (bytes) => frames.push(...reader.read(bytes)) });
  outbox.write(Buffer.alloc(STDIN_WINDOW_BYTES + 3));
  outbox.end();
  assert.deepEqual(sent(), Array(STDIN_WINDOW_BYTES / MAX_STDIN_FRAME_BYTES).fill(MAX_STDIN_FRAME_BYTES));
  outbox.makeRoom(3);
  assert.deepEqual(sent(), [3, 'end-stdin']);
});
