import { readFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';

const KINDS = ['states', 'functions'];

function familiesOf(kind: string): string[] {
  const table = readFileSync(`src/${kind}/families.ts`, 'utf8');
  return Array.from(table.matchAll(/^import \* as (\w+) from '\.\/\1\/index\.ts';$/gm), (match) => match[1]!);
}

/** `./states-file.js` for `states/file`. */
export const familyChunk = (folder: string): string => `./${folder.replace('/', '-')}.js`;

/** A chunk for each family of states and of functions. */
export function familyEntryPoints(): Record<string, string> {
  return Object.fromEntries(
    KINDS.flatMap((kind) => familiesOf(kind).map((family) => [`${kind}-${family}`, `src/${kind}/${family}/index.ts`])),
  );
}

/** Rewrites the two tables so that a family's chunk is loaded when a run first asks for it. */
export const lazyFamilies: Plugin = {
  name: 'lazy-families',
  setup(on) {
    on.onResolve({ filter: /^\.\/(states|functions)-\w+\.js$/ }, ({ path }) => ({ path, external: true }));
    on.onLoad({ filter: /\/src\/(states|functions)\/families\.ts$/ }, ({ path }) => {
      const kind = path.split('/').at(-2)!;
      const rows = familiesOf(kind).map(
        (family) => `get ${family}() { return require('${familyChunk(`${kind}/${family}`)}'); }`,
      );
      return { contents: `export const ${kind.slice(0, -1)}Families = { ${rows.join(', ')} };` };
    });
  },
};
