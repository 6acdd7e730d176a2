import { Script } from 'node:vm';
import { isChunk, type Require, type Units } from './units.ts';

type Chunk = (require: Require, module: { exports: unknown }) => void;

/** The module that a chunk asks for in place of `parts.ts`. */
export const PARTS_MODULE = 'qctl:parts';

export function compileChunk(units: Units, name: string): Script {
  return new Script(units.text(name), { filename: `qctl:${name}`, cachedData: units.compiled(name) });
}

/** Loads the chunks of the bundle as they are first asked for, so that a command pays only for the code that it runs. */
export function chunkLoader(scriptOf: (name: string) => Script, parts: unknown, requireBuiltIn: Require): Require {
  const modules = new Map([[PARTS_MODULE, { exports: parts }]]);
  function load(name: string): unknown {
    let module = modules.get(name);
    if (!module) {
      modules.set(name, (module = { exports: isChunk(name) ? {} : requireBuiltIn(name) }));
      if (isChunk(name)) (scriptOf(name).runInThisContext() as Chunk)(load, module);
    }
    return module.exports;
  }
  return load;
}
