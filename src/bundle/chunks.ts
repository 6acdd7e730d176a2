import { Script } from 'node:vm';
import { textOf, type Archive } from './archive.ts';

type Require = (name: string) => unknown;
type Chunk = (require: Require, module: { exports: unknown }) => void;

/** The module that a chunk asks for in place of `parts.ts`. */
export const PARTS_MODULE = 'qctl:parts';

export function compileChunk(archive: Archive, name: string, cachedData?: Buffer): Script {
  return new Script(`(function (require, module) {${textOf(archive, name)}\n})`, {
    filename: `qctl:${name}`,
    cachedData,
  });
}

/**
 * Loads the chunks of the bundle as they are first asked for, so that a command pays only for the code that it runs.
 * V8 takes a chunk's compiled form from `cache`, unless another version of Node made it.
 */
export function chunkLoader(
  archive: Archive,
  cache: Archive | undefined,
  parts: unknown,
  requireBuiltIn: Require,
): Require {
  const modules = new Map([[PARTS_MODULE, { exports: parts }]]);
  function load(name: string): unknown {
    let module = modules.get(name);
    if (!module && !name.startsWith('./')) return requireBuiltIn(name);
    if (!module) {
      modules.set(name, (module = { exports: {} }));
      (compileChunk(archive, name, cache?.get(name)).runInThisContext() as Chunk)(load, module);
    }
    return module.exports;
  }
  return load;
}
