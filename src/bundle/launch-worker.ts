import { unpack } from './archive.ts';
import { chunkLoader, compileChunk } from './chunks.ts';
import type { PartName } from './parts.ts';
import { unitsOf } from './units.ts';

/** The first code of a worker. Its loader hands it all that came on stdin: itself, a zero byte, and an archive. */
declare const received: Buffer;

const bytes = received.subarray(received.indexOf(0) + 1);
const archive = unpack((offset, length) => bytes.subarray(offset, offset + length));
const units = unitsOf(archive, require);

const parts = { part: (name: PartName) => units.text(name) };
chunkLoader((name) => compileChunk(units, name), parts, require)('./worker.js');
