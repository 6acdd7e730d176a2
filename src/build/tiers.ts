import path from 'node:path';
import type { Plugin } from 'esbuild';

/** Few runs do without these. */
export const ENGINE_FAMILIES = ['functions/state', 'functions/cmd', 'states/cmd', 'states/file'];

/**
 * Code that is nearly always needed together, lowest first. `roots` are its modules, with all that they import.
 * `entries` are the lazily loaded modules that need the tier, and so the tiers below it too.
 */
const TIERS = [
  {
    name: 'engine',
    roots: [
      'minion/run-call',
      'minion/create-context',
      'minion/grains',
      ...ENGINE_FAMILIES.map((family) => `${family}/index`),
    ],
    entries: /^src\/(worker|states|functions|extend)\//,
  },
  {
    name: 'dom0',
    roots: ['cli/commands/call'],
    entries: /^src\/(host|fileserver|ui|api)\/|^src\/cli\/(rehearsal|commands\/(?!sandbox))/,
  },
  {
    name: 'fleet',
    roots: ['fleet/leftovers', 'fleet/qube-lock', 'fleet/check-inputs', 'fleet/qubes-pass'],
    entries: /^src\/(fleet|api|cli\/commands\/(provision|disposable|test|doctor))/,
  },
];

function entryText(file: string): string {
  const tiers = TIERS.slice(0, TIERS.findLastIndex(({ entries }) => entries.test(file)) + 1);
  const imports = tiers.flatMap(({ roots }) => roots.map((root) => `import './src/${root}.ts';`));
  return [...imports, `export * from './${file}';`].join('\n');
}

/**
 * esbuild makes a chunk for each set of entries that share code, and a run would load over a hundred small ones. Where
 * every entry imports whole tiers, each tier comes out as one.
 */
export const inTiers: Plugin = {
  name: 'tiers',
  setup(on) {
    on.onResolve({ filter: /\.ts$/ }, ({ kind, path: file, resolveDir }) =>
      kind === 'entry-point' || kind === 'dynamic-import'
        ? { path: path.relative('.', path.resolve(resolveDir, file)), namespace: 'entry' }
        : undefined,
    );
    on.onLoad({ filter: /./, namespace: 'entry' }, ({ path: file }) => ({
      contents: entryText(file),
      resolveDir: '.',
    }));
  },
};
