import { chmod, mkdir, readFile, writeFile } from 'node:fs/promises';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import type { PartName } from '../bundle/parts.ts';
import { thirdPartyLicenses } from './licenses.ts';

type Parts = Partial<Record<PartName, string>>;

const bundled: string[] = [];

function embed(parts: Parts): Plugin {
  const cases = Object.entries(parts).map(([name, text]) => `case '${name}': return ${JSON.stringify(text)};`);
  const contents = `export function part(name) { switch (name) { ${cases.join('\n')} } }`;
  return { name: 'parts', setup: (on) => on.onLoad({ filter: /src\/bundle\/parts\.ts$/ }, () => ({ contents })) };
}

async function bundle(entry: string, parts: Parts = {}, options: BuildOptions = {}): Promise<string> {
  const { outputFiles, metafile } = await build({
    entryPoints: [entry],
    bundle: true,
    platform: 'node',
    target: 'node20',
    format: 'cjs',
    minify: true,
    legalComments: 'none',
    logLevel: 'warning',
    plugins: [embed(parts)],
    ...options,
    write: false,
    metafile: true,
  });
  bundled.push(...Object.keys(metafile.inputs));
  return outputFiles.map((file) => file.text).join('');
}

// Ink draws nothing where CI is set, but qctl has already seen that there is a terminal. Its debugger is left out.
const withoutInkExtras: Plugin = {
  name: 'ink-extras',
  setup(on) {
    on.onResolve({ filter: /^(is-in-ci|\.\/devtools\.js)$/ }, ({ path }) => ({ path, namespace: 'left-out' }));
    on.onLoad({ filter: /./, namespace: 'left-out' }, () => ({ contents: 'export default false;' }));
  },
};

// Ink's layout engine awaits at its top level, so this part alone is a module.
const VIEW: BuildOptions = {
  format: 'esm',
  define: { 'process.env.NODE_ENV': '"production"' },
  banner: { js: "import { createRequire } from 'node:module'; const require = createRequire('/');" },
  plugins: [withoutInkExtras],
};

const [agent, unpack, view, sandbox, transpiler] = await Promise.all([
  readFile('targets/agent.py', 'utf8'),
  readFile('targets/unpack.py', 'utf8'),
  bundle('src/ui/view/main.tsx', {}, VIEW),
  bundle('src/sandbox/program.ts'),
  bundle('src/extend/transpiler.ts'),
]);
const worker = await bundle('src/worker/main.ts', { agent, unpack, transpiler });
const parts: Parts = { agent, unpack, view, sandbox, transpiler, worker };

await Promise.all(['dist', '.build'].map((folder) => mkdir(folder, { recursive: true })));
await Promise.all(Object.entries(parts).map(([name, text]) => writeFile(`.build/${name}`, text)));
// CommonJS starts sooner than a module, and runs wherever the one file is copied.
await writeFile('dist/package.json', '{ "type": "commonjs" }\n');
const [cli, api] = await Promise.all([bundle('src/cli/main.ts', parts), bundle('src/api/index.ts', parts)]);
await writeFile('dist/qctl.js', `#!/usr/bin/env node\n${cli}`);
await writeFile('dist/api.js', api);
await chmod('dist/qctl.js', 0o755);
await writeFile('dist/third-party-licenses.txt', thirdPartyLicenses(bundled));
