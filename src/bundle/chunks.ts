import { Script } from 'node:vm';
import type { Require, Units } from './units.ts';

type Chunk = (require: Require, module: { exports: unknown }) => void;

/** The module that a chunk asks for in place of `parts.ts`. */
export const PARTS_MODULE = 'qctl:parts';

export function compileChunk(name: string, text: string, cachedData?: Buffer): Script {
  return new Script(`(function (require, module) {${text}\n})`, { filename: `qctl:${name}`, cachedData });
}

/** Loads the chunks of the bundle as they are first asked for, so that a command pays only for the code that it runs. */
export function chunkLoader(units: Units, parts: unknown, requireBuiltIn: Require): Require {
  const modules = new Map([[PARTS_MODULE, { exports: parts }]]);
  function load(name: string): unknown {
    let module = modules.get(name);
    if (!module && !name.startsWith('./')) return requireBuiltIn(name);
    if (!module) {
      modules.set(name, (module = { exports: {} }));
      (compileChunk(name, units.text(name), units.compiled(name)).runInThisContext() as Chunk)(load, module);
    }
    return module.exports;
  }
  return load;
}
