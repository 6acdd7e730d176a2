import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { UntrustedError } from '../../src/base/untrusted.ts';
import { encodeFrame, FrameReader } from '../../src/protocol/frames.ts';

const SEEDED = { seed: 45, numRuns: 200 };
const LIMITS = { message: 64, stdin: 16 };

async function framesOf(chunks) {
  const [reader, frames] = [new FrameReader(LIMITS), []];
  for await (const chunk of chunks) {
    reader.feed(chunk);
    for (let frame; (frame = reader.next());) frames.push(frame);
  }
  reader.end();
  return frames;
}

function cutUp(bytes, cuts) {
  const ends = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return ends.slice(1).map((end, index) => bytes.subarray(ends[index], end));
}

test('frames come out as they went in, however the bytes are cut', async () => {
  const payload = fc.uint8Array({ maxLength: 16 }).map((bytes) => Buffer.from(bytes));
  const frame = fc.tuple(fc.constantFrom('message', 'stdin'), payload).map(([kind, payload]) => ({ kind, payload }));
  const property = fc.asyncProperty(fc.array(frame), fc.array(fc.nat()), async (frames, cuts) => {
    const bytes = Buffer.concat(frames.map(({ kind, payload }) => encodeFrame(kind, payload)));
    assert.deepEqual(await framesOf(cutUp(bytes, cuts)), frames);
  });
  await fc.assert(property, SEEDED);
});

test('any bytes give frames within the limits, or a refusal', async () => {
  const nearlyValid = fc.array(fc.constantFrom(0, 0, 0, 0, 0, 1, 2, 17, 255), { size: 'medium' });
  const property = fc.asyncProperty(nearlyValid, async (bytes) => {
    const frames = await framesOf([Buffer.from(bytes)]).catch((error) =>
      error instanceof UntrustedError ? [] : error,
    );
    for (const { kind, payload } of frames) assert.ok(payload.length <= LIMITS[kind]);
  });
  await fc.assert(property, SEEDED);
});

test('an oversized frame is refused before its payload is read', async () => {
  function* input() {
    yield Buffer.from([0, 255, 255, 255, 255]);
    assert.fail('the payload was asked for');
  }
  await assert.rejects(framesOf(input()), /has 4294967295 bytes, and the limit is 64/);
});

test('a kind that this side may not receive, and half a frame, are refused', async () => {
  await assert.rejects(framesOf([encodeFrame('stdout', Buffer.from('x'))]), /unknown kind/);
  await assert.rejects(framesOf([encodeFrame('message', Buffer.from('abc')).subarray(0, 6)]), /cut short/);
});
