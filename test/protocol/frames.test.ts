import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { UntrustedError } from '../../src/base/untrusted.ts';
import { encodeFrame, FrameReader } from '../../src/protocol/frames.ts';
import { AGENT_GREETING, GreetingSearch } from '../../src/protocol/greeting.ts';

const SEEDED = { seed: 45, numRuns: 300 };
const LIMITS = { header: 4096, body: 40 };
const GREETING = Buffer.from(AGENT_GREETING);

const bytes = fc.uint8Array({ maxLength: LIMITS.body }).map((array) => Buffer.from(array));
const header = fc.dictionary(fc.string(), fc.oneof(fc.string({ unit: 'binary' }), fc.integer()), {
  noNullPrototype: true,
});
const frames = fc.array(fc.record({ header, body: bytes }, { noNullPrototype: true }), { maxLength: 5 });
const cuts = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });
const encoded = (list) => Buffer.concat(list.map((frame) => encodeFrame(frame.header, frame.body)));
const parsed = (list) => list.map(({ untrustedHeader, body }) => ({ header: JSON.parse(untrustedHeader), body }));

function readInPieces(stream, sizes) {
  const [greeting, reader, found] = [new GreetingSearch(AGENT_GREETING), new FrameReader(LIMITS), []];
  for (let start = 0, turn = 0; start < stream.length; turn++) {
    found.push(...reader.read(greeting.after(stream.subarray(start, (start += sizes[turn % sizes.length])))));
  }
  return { found, reader };
}

test('frames come out as they went in, after any noise and however they are cut', () => {
  const property = fc.property(bytes, frames, cuts, (noise, sent, sizes) => {
    const { found, reader } = readInPieces(Buffer.concat([noise, GREETING, encoded(sent)]), sizes);
    assert.deepEqual(parsed(found), sent);
    assert.equal(reader.inMidFrame, false);
  });
  fc.assert(property, SEEDED);
});

test('a stream that breaks off gives only its whole frames', () => {
  const property = fc.property(frames, fc.nat(), cuts, (sent, length, sizes) => {
    const part = encoded(sent).subarray(0, length % (encoded(sent).length + 1));
    const { found, reader } = readInPieces(Buffer.concat([GREETING, part]), sizes);
    assert.deepEqual(parsed(found), sent.slice(0, found.length));
    assert.equal(reader.inMidFrame, encoded(parsed(found)).length < part.length);
  });
  fc.assert(property, SEEDED);
});

test('a damaged stream gives frames within the limits, or a refusal', () => {
  const property = fc.property(frames, fc.nat(), bytes, cuts, (sent, place, damage, sizes) => {
    const stream = encoded(sent);
    damage.copy(stream, place % (stream.length + 1));
    try {
      const { found } = readInPieces(Buffer.concat([GREETING, stream, damage]), sizes);
      return found.every(
        ({ untrustedHeader, body }) => untrustedHeader.length <= LIMITS.header && body.length <= LIMITS.body,
      );
    } catch (error) {
      return error instanceof UntrustedError;
    }
  });
  fc.assert(property, SEEDED);
});

test('a frame that is too long is refused by its lengths alone', () => {
  for (const frame of [encodeFrame({}, Buffer.alloc(LIMITS.body + 1)), encodeFrame(['x'.repeat(LIMITS.header)])]) {
    assert.throws(() => [...new FrameReader(LIMITS).read(frame.subarray(0, 8))], /impossible size/);
  }
});
