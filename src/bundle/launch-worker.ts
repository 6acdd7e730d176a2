import { textOf, unpack, type Archive } from './archive.ts';
import { chunkLoader } from './chunks.ts';
import type { PartName } from './parts.ts';

/** The first code of a worker. Its loader hands it all that came on stdin: itself, a zero byte, and an archive. */
declare const received: Buffer;

const inMemory = (bytes: Buffer): Archive => unpack((offset, length) => bytes.subarray(offset, offset + length));

const archive = inMemory(received.subarray(received.indexOf(0) + 1));
const cache: Archive = { get: (name) => archive.get(`cache:${name}`) };

chunkLoader(archive, cache, { part: (name: PartName) => textOf(archive, name) }, require)('./worker.js');
