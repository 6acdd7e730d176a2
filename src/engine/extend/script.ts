import { createRequire, SourceMap, type SourceMapPayload } from 'node:module';
import { compileFunction } from 'node:vm';
import { QctlError, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import type { Source } from '../../base/source.ts';
import * as transpiler from './transpiler.ts';

/** A stack names a tree's file by its index in `scripts`, since a real name may hold any character. */
const FRAME = /^ +at .*\bqctl-tree-(\d+):(\d+):(\d+)\)?$/gm;
const V8_SYNTAX_ERROR = /^qctl-tree-\d+:(\d+)\n.*\n([ \t]*)(\^?)/;

type Script = transpiler.Transpiled & { readonly source: Source };

const scripts: Script[] = [];
const indexByText = new Map<string, number>();

export const requireBuiltIn = (name: string): unknown => createRequire('/')(name);

function transpile(source: Source): transpiler.Transpiled {
  try {
    return transpiler.transpile(source.text);
  } catch (error) {
    const { message, pos = 0 } = error as Error & { pos?: number };
    const cause = message.replace(/^Error transforming module: | \(\d+:\d+\)$/g, '');
    throw new QctlError(`syntax error: ${cause}`, { location: source.locate(pos) });
  }
}

/** From a place in the transpiled code to the one that the user wrote. Both count from 1. */
function placeIn({ source, mappings }: Script, line: number, column: number): SourceLocation {
  const map = new SourceMap({ version: 3, mappings, sources: [''] } as SourceMapPayload);
  const entry = map.findEntry(line - 1, column - 1);
  const written = 'originalLine' in entry && entry.originalLine === line - 1 ? entry.originalColumn : 0;
  const before = source.text.split('\n', line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  return source.locate(Math.min(before + written, source.text.length));
}

export const treeSources = (): string[] => scripts.map(({ source }) => source.text);

/** The places in a tree's files that a stack went through, innermost first. */
export function placesIn(stack = ''): SourceLocation[] {
  return [...stack.matchAll(FRAME)].flatMap(([, index, line, column]) => {
    const script = scripts[Number(index)];
    return script ? [placeIn(script, Number(line), Number(column))] : [];
  });
}

/** Runs a file's top level, with `scope` before the globals. The same text is transpiled once for all targets. */
export function runScript(source: Source, scope: object): void {
  const key = `${source.locate(0).file}\0${source.text}`;
  if (!indexByText.has(key)) indexByText.set(key, scripts.push({ ...transpile(source), source }) - 1);
  const index = indexByText.get(key)!;
  const script = scripts[index]!;
  let run: () => void;
  try {
    run = compileFunction(script.code, [], {
      filename: `qctl-tree-${index}`,
      contextExtensions: [scope],
    }) as () => void;
  } catch (error) {
    // The transpiler lets some errors through, such as a name that is declared twice.
    const { message, stack = '' } = error as Error;
    const [, line = 1, indent = '', caret] = V8_SYNTAX_ERROR.exec(stack) ?? [];
    const location = placeIn(script, Number(line), caret ? indent.length + 1 : 1);
    const cause = message.startsWith('await is only valid')
      ? 'await is only allowed inside an async function'
      : message;
    throw new QctlError(`syntax error: ${cause}`, { location });
  }
  run();
}
