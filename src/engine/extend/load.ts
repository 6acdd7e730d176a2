import { isBuiltin } from 'node:module';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { toPlain } from '../../base/python/data.ts';
import { loadJson } from '../../base/python/json.ts';
import type { CodeFile } from './files.ts';
import { QCTL, STAND_INS } from './globals.ts';
import { requireBuiltIn, runScript } from './script.ts';

export type Exports = Readonly<Record<string, unknown>>;

const loaded = new WeakMap<CodeFile, { exports: Exports }>();

/** Transpiled imports would give `undefined` for a name that is not exported, where a real module's fail. */
function strictly(exports: Exports, specifier: string): Exports {
  return new Proxy(exports, {
    get(_, name): unknown {
      if (typeof name === 'symbol' || name in exports || ['then', 'toJSON', '__esModule'].includes(name)) {
        return Reflect.get(exports, name);
      }
      const names = Object.keys(exports);
      const hint = didYouMean(name, names) ?? `It exports: ${names.join(', ') || 'nothing'}.`;
      throw new QctlError(`'${specifier}' has no export '${name}'`, { hint });
    },
  });
}

function refuse(specifier: string, { served }: CodeFile): never {
  if (specifier.startsWith('.')) {
    throw new QctlError(`cannot import '${specifier}': the environment '${served.saltenv}' has no such file`, {
      hint: 'Only .ts and .json files within the roots can be imported, each by a path that is written out.',
    });
  }
  throw new QctlError(`cannot import '${specifier}': a tree has no packages`, {
    hint: isBuiltin(specifier)
      ? `Write 'node:${specifier}'.`
      : "Import from 'qctl', from 'node:...', or from a file of the tree, as in './names.ts'.",
  });
}

function importFor(file: CodeFile, specifier: string): unknown {
  if (specifier === 'qctl') return strictly(QCTL, specifier);
  if (specifier === 'node:console') return STAND_INS.console;
  if (specifier === 'node:process') return STAND_INS.process;
  if (specifier.startsWith('node:') && isBuiltin(specifier)) return requireBuiltIn(specifier);
  const imported = file.imports.get(specifier) ?? refuse(specifier, file);
  return imported.served.path.endsWith('.json') ? exportsOf(imported) : strictly(exportsOf(imported), specifier);
}

/** Runs a file, once, and gives what it exports. Call it under a guard. */
export function exportsOf(file: CodeFile): Exports {
  const { source, served } = file;
  if (source instanceof QctlError) throw source;
  if (served.path.endsWith('.json')) return toPlain(loadJson(source)) as Exports;
  const known = loaded.get(file);
  if (known) return known.exports;
  // Files that import each other see the exports so far.
  const module = { exports: {} };
  loaded.set(file, module);
  try {
    const require = (specifier: string): unknown => importFor(file, specifier);
    runScript(source, { ...QCTL, ...STAND_INS, module, exports: module.exports, require });
  } catch (error) {
    loaded.delete(file);
    throw error;
  }
  return module.exports;
}
