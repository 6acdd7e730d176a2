import type { Context } from '../../engine/context/context.ts';
import { dottedName } from '../../engine/sls/names.ts';
import { listDotTops } from '../../engine/top/dot-tops.ts';
import { searchedEnvironments } from './named-sls.ts';
import { isStock } from './stock-formulas.ts';

/** A `.top` file, enabled or not. */
export interface FormulaTop {
  /** Dotted, as `provision` and `top.enable` take it. */
  readonly name: string;
  readonly saltenv: string;
  readonly path: string;
  readonly source: string;
  /** Qubes ships it. */
  readonly isStock: boolean;
}

/** By name. As in `provision`, a name belongs to the first environment that has it. A formula comes before its parts. */
export async function formulaTops({
  files,
  settings,
}: Pick<Context, 'files' | 'settings'>): Promise<Map<string, FormulaTop>> {
  const tops = new Map<string, FormulaTop>();
  for (const saltenv of await searchedEnvironments({ files, settings })) {
    for (const { path } of await listDotTops(files, settings, saltenv)) {
      const [name, source] = [dottedName(path), (await files.find(saltenv, path))?.source];
      if (source === undefined || tops.has(name) || !/^[^.]+\.top$/.test(path)) continue;
      tops.set(name, { name, saltenv, path, source, isStock: isStock(settings, source) });
    }
  }
  return new Map([...tops].sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The tops of `a` or of `a,b`, if each of those names has one. */
export function topsNamed(tops: ReadonlyMap<string, FormulaTop>, word: string): FormulaTop[] | undefined {
  const named = word
    .split(',')
    .filter(Boolean)
    .map((name) => tops.get(dottedName(name.replace(/^\.\/|\/$/g, ''))));
  return named.length > 0 && named.every((top) => top !== undefined) ? named : undefined;
}
