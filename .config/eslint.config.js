import path from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

// The folders of src, lowest first. A folder may import only from the rows above its own.
const LAYERS = [
  ['bundle'],
  ['diagnostics'],
  ['render'],
  ['host'],
  ['qubesd'],
  ['config'],
  ['fileserver'],
  ['context'],
  ['extend'],
  ['sls'],
  ['top', 'inputs'],
  ['pillar', 'compile'],
  ['system', 'qvm'],
  ['states', 'apply'],
  ['functions'],
  ['minion'],
  ['transport'],
  ['worker'],
  ['fleet'],
  ['authoring', 'doctor', 'ui', 'sandbox'],
  ['api'],
  ['cli'],
  ['build'],
];

const oneWayImports = LAYERS.flatMap((row, level) =>
  row.map((folder) => {
    const above = LAYERS.slice(level).flat();
    const barred = new Set([...above, 'sandbox'].filter((other) => other !== folder));
    if (folder === 'cli') barred.delete('sandbox');
    return {
      files: [`src/${folder}/**`],
      plugins: { layers: { rules: { 'one-way': oneWayRule() } } },
      rules: { 'layers/one-way': ['error', ...barred] },
    };
  }),
);

function oneWayRule() {
  const source = path.resolve(import.meta.dirname, '../src');
  return {
    meta: { schema: false },
    create: (context) => ({
      'ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration'(node) {
        const specifier = node.source?.value;
        if (!specifier?.startsWith('.') || node.importKind === 'type') return;
        const [folder] = path.relative(source, path.resolve(path.dirname(context.filename), specifier)).split(path.sep);
        if (context.options.includes(folder)) context.report({ node, message: `This layer may not import ${folder}.` });
      },
    }),
  };
}

export default defineConfig(
  { ignores: ['dist', '.build'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
    },
  },
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }] } },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  oneWayImports,
);
