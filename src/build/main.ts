import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { pack } from '../bundle/archive.ts';
import type { PartName } from '../bundle/parts.ts';
import { unitsOf } from '../bundle/units.ts';
import { workerCodeOf } from '../bundle/worker-code.ts';
import { compress } from './compress.ts';
import { familyChunk } from './families.ts';
import { thirdPartyLicenses } from './licenses.ts';
import { bundle, bundledFiles, split, VIEW_OPTIONS } from './programs.ts';
import { ENGINE_FAMILIES } from './tiers.ts';

/** Room for the launcher, which must know where the archive starts before its own length is known. */
const ARCHIVE_OFFSET = 4096;
const WORKER_PARTS: readonly PartName[] = ['unpack', 'transpiler'];

/** In one step, since a qctl that is running goes on reading its own file. */
function put(file: string, content: string | Buffer, mode = 0o644): void {
  writeFileSync(`${file}.new`, content, { mode });
  renameSync(`${file}.new`, file);
}

const [chunks, workerLauncher, view, sandbox, transpiler] = await Promise.all([
  split({
    cli: 'src/cli/main.ts',
    api: 'src/api/index.ts',
    worker: 'src/worker/main.ts',
    rehearsal: 'src/cli/rehearsal.ts',
  }),
  bundle('src/bundle/launch-worker.ts'),
  bundle('src/ui/view/main.tsx', VIEW_OPTIONS),
  bundle('src/sandbox/program.ts'),
  bundle('src/extend/transpiler.ts'),
]);
const python = (name: string): string => readFileSync(`targets/${name}.py`, 'utf8');
const parts: Record<PartName, string> = { agent: python('agent'), unpack: python('unpack'), view, sandbox, transpiler };

const always = chunks.reachedFrom(['./worker.js', ...ENGINE_FAMILIES.map(familyChunk)], { later: false });
const sometimes = chunks.reachedFrom(always, { later: true }).filter((name) => !always.includes(name));
const rehearsed = chunks.reachedFrom(['./rehearsal.js'], { later: false }).filter((name) => always.includes(name));
const texts = new Map([
  ...chunks.texts,
  ...Object.entries(parts),
  ['launch-worker', workerLauncher],
  ['rehearsed', rehearsed.join(' ')],
  ['worker-always', always.join(' ')],
  ['worker-sometimes', [...sometimes, ...WORKER_PARTS].join(' ')],
]);
texts.set('names', [...texts.keys()].join(' '));
const digest = createHash('sha256')
  .update([...texts.values()].join('\0'))
  .digest('hex');
const archive = new Map([...texts].map(([name, text]) => [name, compress(text)]));

const define = { ARCHIVE_OFFSET: String(ARCHIVE_OFFSET), DIGEST: JSON.stringify(digest) };
const launcher = await bundle('src/bundle/launch.ts', { define });
const head = `#!/usr/bin/env node\n${launcher}/*`;
if (head.length >= ARCHIVE_OFFSET) throw new Error('the launcher has outgrown ARCHIVE_OFFSET');

for (const folder of ['dist', '.build']) mkdirSync(folder, { recursive: true });
for (const [name, text] of Object.entries(parts)) put(`.build/${name}`, text);
put('.build/worker', workerCodeOf(archive, unitsOf(archive, createRequire(import.meta.url))));

// CommonJS starts sooner than a module, and runs wherever the one file is copied.
put('dist/package.json', '{ "type": "commonjs" }\n');
put(
  'dist/qctl.js',
  Buffer.concat([Buffer.from(`${head.padEnd(ARCHIVE_OFFSET - 1)}\n`), pack(archive), Buffer.from('\n*/\n')]),
  0o755,
);
// Each name is spelled out, so that an ES module can import it.
const exported = chunks.exportsOf('./api.js').map((name) => `exports.${name} = api.${name};\n`);
put('dist/api.js', `const api = require('./qctl.js');\n${exported.join('')}`);
put('dist/third-party-licenses.txt', thirdPartyLicenses(bundledFiles));
execFileSync(process.execPath, ['dist/qctl.js', '--write-code-cache'], { stdio: 'inherit' });
