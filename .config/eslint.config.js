import path from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

// The folders of src, lowest first. A folder may import only from the rows above its own.
const LAYERS = [
  ['base'],
  ['language'],
  ['qubesd'],
  ['engine'],
  ['system'],
  ['modules'],
  ['minion'],
  ['protocol'],
  ['worker', 'dom0'],
  ['sandbox'],
  ['authoring'],
  ['ui'],
  ['api'],
  ['cli'],
  ['build'],
];
const SOURCE = path.resolve(import.meta.dirname, '../src');

const rowOf = (folder) => LAYERS.findIndex((row) => row.includes(folder));
const folderOf = (file) => path.relative(SOURCE, file).split(path.sep)[0];

/** Why one folder may not import from another, if it may not. */
function refusal(from, to, isType) {
  if (rowOf(from) < 0) return `src/${from} is not among the layers.`;
  if (to === from || to === '..') return undefined;
  if (rowOf(to) >= rowOf(from)) return `${from} may import only from the layers below it, and ${to} is not one.`;
  if (to === 'sandbox' && from !== 'cli') return 'Only cli may import the sandbox.';
  if (to === 'worker') return 'Only a worker runs the code of src/worker.';
  const runsInWorker = from !== 'dom0' && rowOf(from) <= rowOf('worker');
  if (to === 'qubesd' && runsInWorker && !isType) return `${from} also runs in a worker, which has no qubesd.`;
  return undefined;
}

const oneWay = {
  create: (context) => ({
    'ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration'(node) {
      const specifier = node.source?.value;
      if (!specifier?.startsWith('.')) return;
      const imported = path.resolve(path.dirname(context.filename), specifier);
      const message = refusal(folderOf(context.filename), folderOf(imported), node.importKind === 'type');
      if (message) context.report({ node, message });
    },
  }),
};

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
  { files: ['src/**'], plugins: { layers: { rules: { 'one-way': oneWay } } }, rules: { 'layers/one-way': 'error' } },
);
