import { textOf } from './archive.ts';
import { chunkLoader } from './chunks.ts';
import { openArchive, openCodeCache, writeCodeCache } from './code-cache.ts';
import type * as Parts from './parts.ts';
import { workerCodeOf } from './worker-code.ts';

/** The only code of dist/qctl.js that Node parses at once. The rest is an archive, in a comment at this offset. */
declare const ARCHIVE_OFFSET: number;

const archive = openArchive(__filename, ARCHIVE_OFFSET);
const cache = openCodeCache(__filename, archive);

const parts: typeof Parts = {
  part: (name) => textOf(archive, name),
  importPart: (name) => import(`data:text/javascript;base64,${Buffer.from(parts.part(name)).toString('base64')}`),
  workerCode: () => workerCodeOf(archive, cache),
};

const load = chunkLoader(archive, cache, parts, require);
if (require.main !== module) module.exports = load('./api.js');
else if (process.argv[2] === '--write-code-cache') void writeCodeCache(__filename, archive);
else load('./cli.js');
