import { build, type BuildOptions, type Metafile, type Plugin } from 'esbuild';
import { PARTS_MODULE } from '../bundle/chunks.ts';
import { asScript } from './as-script.ts';
import { familyEntryPoints, lazyFamilies } from './families.ts';
import { inTiers } from './tiers.ts';

const COMMON = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  minify: true,
  legalComments: 'none',
  logLevel: 'warning',
  // The launcher is written as a module and runs as CommonJS.
  logOverride: { 'commonjs-variable-in-esm': 'silent' },
} satisfies BuildOptions;

/** Every source file that has gone into a program so far. */
export const bundledFiles = new Set<string>();

async function run(options: BuildOptions): Promise<{ texts: Map<string, string>; metafile: Metafile }> {
  const { outputFiles, metafile } = await build({ ...COMMON, ...options, write: false, metafile: true });
  for (const file of Object.keys(metafile.inputs)) bundledFiles.add(file);
  return { texts: new Map(outputFiles.map(({ path, text }) => [chunkName(path), inAscii(text)])), metafile };
}

/** Chunks are decoded as Latin-1, for speed, so they must be ASCII. esbuild escapes all but regular expressions. */
const inAscii = (code: string): string =>
  code.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

const chunkName = (path: string): string => path.replace(/^(.*\/)?/, './');

/** A program in one piece. */
export async function bundle(entry: string, options: BuildOptions = {}): Promise<string> {
  const { texts } = await run({ entryPoints: [entry], format: 'cjs', ...options });
  return [...texts.values()].join('');
}

const withoutInkDebugger: Plugin = {
  name: 'ink-debugger',
  setup(on) {
    on.onResolve({ filter: /^\.\/devtools\.js$/ }, ({ path }) => ({ path, namespace: 'left-out' }));
    on.onLoad({ filter: /./, namespace: 'left-out' }, () => ({ contents: 'export default false;' }));
  },
};

/** Ink's layout engine awaits at its top level, so the view alone is a module. */
export const VIEW_OPTIONS: BuildOptions = {
  format: 'esm',
  define: { 'process.env.NODE_ENV': '"production"' },
  banner: { js: "import { createRequire } from 'node:module'; const require = createRequire('/');" },
  plugins: [withoutInkDebugger],
};

// The index of `yaml` loads all of the package. Rendering, which nearly every command does, needs under a third of it.
const yamlLexerOnly: Plugin = {
  name: 'yaml-lexer',
  setup(on) {
    on.onResolve({ filter: /^yaml$/ }, ({ path, importer }) =>
      importer.includes('/src/render/') ? { path, namespace: 'lexer' } : undefined,
    );
    on.onLoad({ filter: /./, namespace: 'lexer' }, () => ({
      contents: "export { Lexer } from './lexer.js'; export const CST = require('./cst.js');",
      resolveDir: 'node_modules/yaml/dist/parse',
    }));
  },
};

const partsFromLauncher: Plugin = {
  name: 'parts',
  setup: (on) => on.onResolve({ filter: /\/bundle\/parts\.ts$/ }, () => ({ path: PARTS_MODULE, external: true })),
};

export interface Chunks {
  /** CommonJS, by the names that they require each other by. */
  readonly texts: ReadonlyMap<string, string>;
  /** These chunks, and all that they load at once or, with `later`, may come to load. */
  reachedFrom(names: readonly string[], options: { later: boolean }): string[];
  exportsOf(name: string): readonly string[];
}

/** The programs that share their code, split wherever the source says `import()`. */
export async function split(entryPoints: Record<string, string>): Promise<Chunks> {
  const { texts, metafile } = await run({
    entryPoints: { ...entryPoints, ...familyEntryPoints() },
    format: 'esm',
    splitting: true,
    outdir: 'dist',
    plugins: [yamlLexerOnly, partsFromLauncher, lazyFamilies, inTiers],
  });
  const outputs = new Map(Object.entries(metafile.outputs).map(([path, output]) => [chunkName(path), output]));
  for (const [name, text] of texts) texts.set(name, await asScript(text));
  return {
    texts,
    exportsOf: (name) => outputs.get(name)?.exports ?? [],
    reachedFrom(names, { later }) {
      const reached = new Set(names);
      for (const name of reached) {
        for (const { path, kind } of outputs.get(name)?.imports ?? [])
          if (outputs.has(chunkName(path)) && (later || kind === 'import-statement')) reached.add(chunkName(path));
      }
      return [...reached];
    },
  };
}
