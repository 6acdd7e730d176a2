import { transform } from 'sucrase';

export interface Transpiled {
  readonly code: string;
  /** Those of a source map. Each line keeps its number, so they matter only for columns. */
  readonly mappings: string;
}

/** TypeScript as a CommonJS module. A syntax error has its offset in `pos`. */
export function transpile(text: string): Transpiled {
  const { code, sourceMap } = transform(text, {
    transforms: ['typescript', 'imports'],
    disableESTransforms: true,
    filePath: 'module',
    sourceMapOptions: { compiledFilename: 'module' },
  });
  return { code, mappings: sourceMap?.mappings ?? '' };
}
