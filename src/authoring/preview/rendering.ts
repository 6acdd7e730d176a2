import { diagnosticsOf, type Diagnostic, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';
import { WatchedDict } from '../../base/python/watched-dict.ts';
import { sourceOf, withoutByteOrderMark, type Source } from '../../base/source.ts';
import type { Context } from '../../engine/context/context.ts';
import type { FunctionDefinition } from '../../engine/context/define-function.ts';
import type { FileServer } from '../../engine/fileserver/file-server.ts';
import { traverse } from '../../language/traverse.ts';
import type { Assumption } from './assumptions.ts';
import { wrapFunctions } from './guards.ts';
import type { PreviewTarget } from './preview.ts';

/** A pillar key that a template asked for and did not get. */
export interface Miss {
  readonly parts: readonly string[];
  /** The key as the template gave it. */
  readonly written: string;
  /** Set for `salt['pillar.get']`. Otherwise the template looked into the dict itself. */
  readonly byFunction: boolean;
}

/** One render, with all that it read and guessed. */
export interface Rendering {
  readonly value: Value | undefined;
  readonly errors: readonly Diagnostic[];
  readonly assumptions: readonly Assumption[];
  /** The file itself, then what it imported. */
  readonly sources: readonly Source[];
  readonly pillar: PyDict;
  readonly misses: readonly Miss[];
}

/** The first place in these files at which a text stands, outside a comment line, on a line that `fits`. */
export function placeOf(sources: readonly Source[], text: string, fits = /./): SourceLocation | undefined {
  for (const source of text ? sources : []) {
    for (let at = source.text.indexOf(text); at >= 0; at = source.text.indexOf(text, at + 1)) {
      const { sourceLine = '' } = source.locate(at);
      if (fits.test(sourceLine) && !/^\s*\{?#/.test(sourceLine)) return source.locate(at);
    }
  }
  return undefined;
}

function watchedPillar(dict: PyDict, above: readonly string[], onRead: (miss?: Miss) => void): PyDict {
  const inner = dict.copy();
  for (const [key, value] of dict) {
    if (value instanceof PyDict) inner.set(key, watchedPillar(value, [...above, str(key)], onRead));
  }
  return new WatchedDict(inner, (key) =>
    onRead(
      typeof key === 'string' && !dict.has(key)
        ? { parts: [...above, key], written: key, byFunction: false }
        : undefined,
    ),
  );
}

/** The pillar functions get the pillar itself, which knows what it was rendered for. */
function watchedFunction(
  name: string,
  definition: FunctionDefinition,
  pillar: PyDict,
  onRead: (miss?: Miss) => void,
): FunctionDefinition {
  if (definition.pillar !== 'shown') return definition;
  return {
    ...definition,
    run(args, context, extras) {
      const { key, delimiter } = args as { key?: Value; delimiter?: string };
      const missed = name === 'pillar.get' && typeof key === 'string' && traverse(pillar, key, delimiter) === undefined;
      onRead(missed ? { parts: key.split(delimiter ?? ':'), written: key, byFunction: true } : undefined);
      return definition.run(args, { ...context, pillar }, extras);
    },
  };
}

function watchedFiles(files: FileServer, sources: Map<string, Source>): FileServer {
  const read: FileServer['read'] = async (file) => {
    const bytes = await files.read(file);
    sources.set(file.source, sourceOf(withoutByteOrderMark(bytes.toString()), file.source));
    return bytes;
  };
  return new Proxy(files, {
    get: (_, member: keyof FileServer) => (member === 'read' ? read : files[member]?.bind(files)),
  });
}

export async function watchRender(
  target: PreviewTarget,
  context: Context,
  render: (watched: Context) => Promise<Value>,
): Promise<Rendering> {
  const { pillar } = context;
  const [sources, misses] = [new Map<string, Source>(), new Map<string, Miss>()];
  const onRead = (miss?: Miss): void => {
    if (miss) misses.set(JSON.stringify(miss), miss);
    if (target.pillarErrors.length + target.pillarAssumptions.length > 0)
      target.assumptions.note('its whole pillar', 'pillar');
    else if (target.unknownToQubesd && miss?.parts[0] === 'qubes')
      target.assumptions.note("the pillar's 'qubes' keys", 'qubes');
  };
  const { value, error, assumptions } = await target.assumptions.during(() =>
    render({
      ...context,
      pillar: watchedPillar(pillar, [], onRead),
      files: watchedFiles(context.files, sources),
      functions: wrapFunctions(context.functions, (name, definition) =>
        watchedFunction(name, definition, pillar, onRead),
      ),
    }),
  );
  const errors = error ? diagnosticsOf(error) : [];
  return { value, errors, assumptions, sources: [...sources.values()], pillar, misses: [...misses.values()] };
}
