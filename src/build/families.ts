import { readFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';

/** In each `families.ts`, turns `import * as file` and the row `file,` into a getter that loads it when first asked. */
export const lazyFamilies: Plugin = {
  name: 'lazy-families',
  setup(on) {
    on.onLoad({ filter: /\/src\/.*\bfamilies\.ts$/ }, ({ path }) => {
      let contents = readFileSync(path, 'utf8');
      for (const [line, name, file] of contents.matchAll(/^import \* as (\w+) from ('.+');$/gm)) {
        const row = new RegExp(`(?<=[{,]\\s+)${name}(?=,|\\s+})`, 'g');
        if (!row.test(contents)) throw new Error(`no table in ${path} has the row '${name},'`);
        const getter = `get ${name}() { return (${name} ??= require(${file})); }`;
        contents = contents.replace(line, `let ${name};`).replace(row, getter);
      }
      return { contents, loader: 'ts' };
    });
  },
};
