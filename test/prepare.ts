// Comes before `npm test`, which runs the test files as bundled into .build/test: loading src file by file would take each
// of them seconds. It also fills the code cache of support/code-cache.cjs.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { qctl, tree } from './support/qctl.ts';

/** Each file still finds its neighbours where its source lies. */
const ownPlace = {
  name: 'own-place',
  setup: (on) =>
    on.onLoad({ filter: /\.ts$/ }, ({ path: file }) => {
      const place = { dirname: path.dirname(file), url: pathToFileURL(file).href };
      const text = fs.readFileSync(file, 'utf8');
      return {
        loader: 'ts',
        contents: text.replace(/import\.meta\.(dirname|url)/g, (_, key) => JSON.stringify(place[key])),
      };
    }),
};

fs.rmSync('.build/test', { recursive: true, force: true });
await build({
  entryPoints: ['test/**/*.test.ts'],
  outbase: 'test',
  outdir: '.build/test',
  bundle: true,
  splitting: true,
  external: ['ink', 'react', 'sucrase', 'iconv-lite'],
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  platform: 'node',
  format: 'esm',
  chunkNames: 'chunks/[hash]',
  target: 'node20',
  sourcemap: true,
  sourcesContent: false,
  loader: { '.sh': 'text', '.py': 'text' },
  plugins: [ownPlace],
  logLevel: 'warning',
});

const TYPICAL = `
{% for name in ['a', 'b'] %}
@ROOT@/out/{{ name }}: {file.managed: [contents: '{{ grains.os | lower }}']}
edit {{ name }}: {file.replace: [name: @ROOT@/out/{{ name }}, pattern: '.+', repl: x]}
{% endfor %}
'true': cmd.run`;
const { root } = tree({ 'srv/salt/typical.sls': TYPICAL });
fs.mkdirSync('.build/test/code-cache');
const words = ['--dom0-only', `--config-dir=${root}/etc/salt`, '--out=json', 'state.apply', 'typical'];
await qctl(words, { env: { QCTL_TEST_FILL_CACHE: '1' }, reject: true });
