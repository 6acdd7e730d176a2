import { transform } from 'esbuild';

const CHUNK_IMPORTS = /^(?:import(?:\{[^}]*\}from)?"\.\/[^"]+";)+/;
const BUILT_IN_DEFAULT = /\bimport ([\w$]+) from("node:[\w/]+")/g;
const EXPORTS = /export\{([^}]*)\};\n$/;

const requires = (imports: string): string =>
  imports
    .replace(/import(\{[^}]*\})from("[^"]+")/g, 'var$1=require($2)')
    .replace(/import("[^"]+")/g, 'require($1)')
    .replaceAll(' as ', ':');

/**
 * esbuild splits only modules, and only a script can be compiled ahead of time. Its own conversion would put a getter
 * behind every imported name. No export changes its value, as the linter checks, so plain variables do.
 */
export async function asScript(minifiedModule: string): Promise<string> {
  const linked = minifiedModule
    .replace(CHUNK_IMPORTS, requires)
    .replace(BUILT_IN_DEFAULT, 'var $1=require($2)')
    .replace(EXPORTS, (_, names: string) => `module.exports={${names.replace(/([\w$]+) as ([\w$]+)/g, '$2:$1')}};`);
  const options = { format: 'cjs', minify: true, target: 'node20', supported: { 'dynamic-import': false } } as const;
  return `(function(require,module){${(await transform(linked, options)).code}})`;
}
