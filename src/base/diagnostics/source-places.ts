import { SourceMap, type SourceMapPayload } from 'node:module';
import { installedSourceMap } from '../installed.ts';

const PLACE = /(?<=\(|\bat )(?:[^(\n]*\/)?((?:dom0|worker)\.js|view\.mjs):(\d+):(\d+)/g;

/** Rewrites the places in a stack as lines of `src`. The packages have no source maps, so there it stays as it is. */
export function withSourcePlaces(stack: string): string {
  const maps = new Map<string, SourceMap | undefined>();
  return stack.replace(PLACE, (place, program: string, line: string, column: string) => {
    if (!maps.has(program)) {
      const text = installedSourceMap(program);
      maps.set(program, text === undefined ? undefined : new SourceMap(JSON.parse(text) as SourceMapPayload));
    }
    const entry = maps.get(program)?.findEntry(Number(line) - 1, Number(column) - 1);
    if (!entry || !('originalLine' in entry)) return place;
    return `${entry.originalSource.replace(/^\.\.\//, '')}:${entry.originalLine + 1}`;
  });
}
