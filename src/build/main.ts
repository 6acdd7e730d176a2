import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { lazyFamilies } from './families.ts';
import { thirdPartyLicenses } from './licenses.ts';
import { leaveOut, vendorFiles } from './vendor.ts';

const SOURCES = {
  launcher: 'src/cli/qctl.cjs',
  cli: 'src/cli/main.ts',
  api: 'src/api/index.ts',
  startWorker: 'src/worker/start.ts',
  worker: 'src/worker/main.ts',
  folderWorker: 'src/sandbox/folder/worker.ts',
  sandbox: 'src/sandbox/program.ts',
  view: 'src/ui/view/main.tsx',
};

const written = new Set<string>();
const inputs = new Set<string>();

/** In one step, so that a qctl that is starting never reads half a file. */
function put(name: string, content: string | Uint8Array, mode = 0o644): void {
  const file = path.resolve('dist', name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(`${file}.new`, content, { mode });
  renameSync(`${file}.new`, file);
  written.add(file);
}

/** esbuild escapes all but regular expressions. One wider character makes V8 keep a whole file in two bytes each. */
const inAscii = (code: string): string =>
  code.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

async function bundle(name: string, options: BuildOptions): Promise<void> {
  const { outputFiles, metafile } = await build({
    bundle: true,
    platform: 'node',
    target: 'node20',
    outfile: `dist/${name}`,
    logLevel: 'warning',
    logOverride: { 'empty-import-meta': 'silent' },
    ...(name.endsWith('.mjs') && {
      format: 'esm',
      banner: { js: "import { createRequire } from 'node:module';\nconst require = createRequire(import.meta.url);" },
    }),
    ...options,
    write: false,
    metafile: true,
  });
  for (const file of outputFiles) put(file.path, inAscii(file.text));
  for (const file of Object.keys(metafile.inputs)) inputs.add(file);
}

/** A shell script keeps its line breaks. */
const shellScripts: Plugin = {
  name: 'shell-scripts',
  setup: (on) =>
    on.onLoad({ filter: /\.sh$/ }, (file) => ({
      contents: `export default \`${readFileSync(file.path, 'utf8').replace(/[\\`]|\$\{/g, '\\$&')}\`;`,
    })),
};

const OWN: BuildOptions = {
  sourcemap: true,
  sourcesContent: false,
  plugins: [leaveOut(/^[@\w][^:]*$/), lazyFamilies, shellScripts],
};
const THIRD_PARTY: BuildOptions = { define: { 'process.env.NODE_ENV': '"production"' } };

const waysIn = `exports.cli = () => require('./${SOURCES.cli}');\nexports.api = () => require('./${SOURCES.api}');`;
const workerEntries = [
  `exports.qube = () => require('./${SOURCES.worker}').serve();`,
  `exports.plainFolder = () => require('./${SOURCES.folderWorker}').servePlainFolder();`,
].join('\n');
await Promise.all([
  bundle('dom0.js', { ...OWN, stdin: { contents: waysIn, resolveDir: '.' } }),
  bundle('view.mjs', { ...OWN, entryPoints: [`./${SOURCES.view}`] }),
  bundle('start-worker.js', { entryPoints: [SOURCES.startWorker] }),
  // A worker has only `require`.
  bundle('worker.js', {
    ...OWN,
    stdin: { contents: workerEntries, resolveDir: '.' },
    supported: { 'dynamic-import': false },
  }),
  bundle('sandbox.js', { ...OWN, entryPoints: [`./${SOURCES.sandbox}`] }),
  bundle('vendor/ink.mjs', {
    ...THIRD_PARTY,
    stdin: { contents: "export * from 'ink';", resolveDir: '.' },
    external: ['*/devtools.js'],
    banner: {
      js: "import { createRequire } from 'node:module';\nconst require = createRequire(new URL('..', import.meta.url));",
    },
    plugins: [leaveOut(/^react$/)],
  }),
]);
await Promise.all(vendorFiles().map(([name, options]) => bundle(name, { ...THIRD_PARTY, ...options })));

for (const name of readdirSync('targets', { recursive: true, encoding: 'utf8' }).filter((one) => one.endsWith('.py'))) {
  put(`targets/${name}`, readFileSync(`targets/${name}`));
}
// CommonJS starts sooner than a module.
put('package.json', '{ "type": "commonjs" }\n');
put('qctl.js', readFileSync(SOURCES.launcher), 0o755);
// Each name is spelled out, so that an ES module can import it.
const { api } = createRequire(import.meta.url)(path.resolve('dist/dom0.js')) as { api: () => object };
const exported = Object.keys(api()).map((name) => `exports.${name} = api.${name};\n`);
put('api.js', `const api = require('./dom0.js').api();\n${exported.join('')}`);
put('third-party-licenses.txt', thirdPartyLicenses(inputs));

// What an earlier build left must not be packed with this one. `npm run types` and `npm run rpm` write here too.
for (const folder of ['dist', 'dist/vendor', 'dist/targets']) {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const file = path.resolve(folder, entry.name);
    if (entry.isFile() && !written.has(file) && !file.endsWith('.rpm')) rmSync(file);
  }
}
