import type { BuildOptions, Plugin } from 'esbuild';

/** What has been imported of each package, by the name of its file in `dist`. */
const imported = new Map<string, Set<string>>();

const fileOf = (specifier: string): string =>
  `vendor/${/^(@[^/]+\/)?[^/]+/.exec(specifier)![0].replace('@', '').replace('/', '-')}.cjs`;

/** Stands for a package in qctl's own code. It loads the package's file when one of its names is first used. */
async function standIn(specifier: string): Promise<string> {
  const load = `require('./${fileOf(specifier)}')['${specifier}']`;
  const found = (await import(specifier)) as { default?: object };
  if (typeof found.default === 'function') {
    return `const all = ${load}; module.exports = Object.assign(all.default ?? all, all);`;
  }
  const names = Object.keys({ ...found.default, ...found }).filter((name) =>
    /^(?!default$|__esModule$)\w+$/.test(name),
  );
  const getters = names.map((name) => `get ${name}() { return load().${name}; }`);
  return `let all; const load = () => (all ??= ${load});\nmodule.exports = {\n${getters.join(',\n')}\n};`;
}

/** Keeps the packages that match out of a program, and notes them for `vendorFiles`. */
export function leaveOut(filter: RegExp): Plugin {
  return {
    name: 'vendor',
    setup(on) {
      on.onResolve({ filter }, ({ path }) => {
        if (path.startsWith('node:')) return undefined;
        // Ink awaits at its top level, so it alone is a module.
        if (path === 'ink') return { path: './vendor/ink.mjs', external: true };
        imported.set(fileOf(path), (imported.get(fileOf(path)) ?? new Set<string>()).add(path));
        return { path, namespace: 'vendor', sideEffects: false };
      });
      on.onResolve({ filter: /^\.\/vendor\/.*\.cjs$/ }, ({ path }) => ({ path, external: true }));
      on.onLoad({ filter: /./, namespace: 'vendor' }, async ({ path }) => ({ contents: await standIn(path) }));
    },
  };
}

/** How to build the file of each package that was left out. */
export function vendorFiles(): [name: string, BuildOptions][] {
  return [...imported].map(([name, specifiers]) => {
    const lines = [...specifiers].sort().map((specifier) => `exports['${specifier}'] = require('${specifier}');`);
    return [name, { stdin: { contents: lines.join('\n'), resolveDir: '.' } }];
  });
}
