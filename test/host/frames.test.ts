import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { UntrustedError } from '../../src/base/untrusted.ts';
import { encodeFrame, FrameReader, GREETING } from '../../src/protocol/from-agent/frames.ts';

const SEEDED = { seed: 45, numRuns: 300 };

const bytes = fc.uint8Array({ maxLength: 40 }).map((array) => Buffer.from(array));
const header = fc.dictionary(
  fc.string(),
  fc.oneof(fc.string({ unit: 'binary' }), fc.integer(), fc.array(fc.string())),
  {
    noNullPrototype: true,
  },
);
const frames = fc.array(fc.record({ header, body: bytes }, { noNullPrototype: true }), { maxLength: 5 });
const cuts = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });
const encoded = (list) => Buffer.concat(list.map((frame) => encodeFrame(frame.header, frame.body)));

function readInPieces(stream, sizes) {
  const [reader, found] = [new FrameReader(), []];
  for (let start = 0, turn = 0; start < stream.length; turn++) {
    reader.feed(stream.subarray(start, (start += sizes[turn % sizes.length])));
    for (let frame; (frame = reader.next());) found.push(frame);
  }
  return { found, reader };
}

test('frames come out as they went in, after any noise and however they are cut', () => {
  const property = fc.property(bytes, frames, cuts, (noise, sent, sizes) => {
    const { found, reader } = readInPieces(Buffer.concat([noise, GREETING, encoded(sent)]), sizes);
    assert.deepEqual(found, sent);
    assert.equal(reader.inMidFrame, false);
  });
  fc.assert(property, SEEDED);
});

test('a stream that breaks off gives only its whole frames', () => {
  const property = fc.property(frames, fc.nat(), cuts, (sent, length, sizes) => {
    const part = encoded(sent).subarray(0, length % (encoded(sent).length + 1));
    const { found, reader } = readInPieces(Buffer.concat([GREETING, part]), sizes);
    assert.deepEqual(found, sent.slice(0, found.length));
    assert.equal(reader.inMidFrame, encoded(found).length < part.length);
  });
  fc.assert(property, SEEDED);
});

test('a damaged stream is read or refused, and never raises anything else', () => {
  const property = fc.property(frames, fc.nat(), bytes, cuts, (sent, place, damage, sizes) => {
    const stream = encoded(sent);
    damage.copy(stream, place % (stream.length + 1));
    try {
      readInPieces(Buffer.concat([GREETING, stream, damage]), sizes);
      return true;
    } catch (error) {
      return error instanceof UntrustedError;
    }
  });
  fc.assert(property, SEEDED);
});
