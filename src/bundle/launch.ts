import type { Archive } from './archive.ts';
import { chunkLoader, compileChunk } from './chunks.ts';
import { openArchive, openCodeCache, writeCodeCache } from './code-cache.ts';
import type * as Parts from './parts.ts';
import { unitsOf } from './units.ts';
import { workerCodeOf } from './worker-code.ts';

/** The only code of dist/qctl.js that Node parses at once. The rest is an archive, in a comment at this offset. */
declare const ARCHIVE_OFFSET: number;
/** Tells this build from any other. */
declare const DIGEST: string;

const own = openArchive(__filename, ARCHIVE_OFFSET);
const cache = openCodeCache(__filename, DIGEST);
const archive: Archive = { get: (key) => cache?.get(key) ?? own.get(key) };
const units = unitsOf(archive, require);

const parts: typeof Parts = {
  part: (name) => units.text(name),
  importPart: (name) => import(`data:text/javascript;base64,${Buffer.from(units.text(name)).toString('base64')}`),
  workerCode: () => workerCodeOf(archive, units),
};

const load = chunkLoader((name) => compileChunk(units, name), parts, require);
if (require.main !== module) module.exports = load('./api.js');
else if (process.argv[2] !== '--write-code-cache') load('./cli.js');
else void writeCodeCache(__filename, DIGEST, unitsOf(own, require), (scripts) => chunkLoader(scripts, parts, require));
