import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { FileServer } from '../fileserver/file-server.ts';
import { fetchCode, type CodeFile } from './files.ts';
import { listEverywhere } from './list.ts';
import { findPython, type TreePython } from './python/find.ts';

export type ModuleFolder = '_states' | '_modules';

/** A TypeScript file in `_states` or `_modules`: fetched, but not run. */
export interface TreeModule {
  readonly family: string;
  readonly file: CodeFile;
  /** The names that its text declares. */
  readonly members: readonly string[];
}

export type TreeModules = Readonly<Record<ModuleFolder, readonly TreeModule[]>> & { readonly python: TreePython };

const TYPESCRIPT_MODULE = /^_\w+\/([^_./][^./]*)\.ts$/;

const textOf = ({ source }: CodeFile): string => (source instanceof QctlError ? '' : source.text);

/** Those of `export *` are the names of the file that it imports. */
function exportedNames(module: CodeFile): string[] {
  const files = new Set([module]);
  const names: string[] = [];
  for (const file of files) {
    const all = (pattern: RegExp): string[] => Array.from(textOf(file).matchAll(pattern), (match) => match[1]!);
    const lists = all(/(?:^|[;}])[ \t]*export\s*(?:(?:const|let|var)\s*)?\{([^}]*)\}/gm).flatMap((list) =>
      list.replace(/\/\/.*|\/\*[^]*?\*\//g, '').split(','),
    );
    names.push(
      ...all(/(?:^|[;}])[ \t]*export\s+(?:const|let|var)\s+([\w$]+)/gm),
      ...lists.flatMap((item) => /([\w$]+)\s*$/.exec(item)?.[1] ?? []),
    );
    for (const specifier of all(/(?:^|[;}])[ \t]*export\s*\*\s*from\s*['"]([^'"\n]*)/gm))
      files.add(file.imports.get(specifier) ?? file);
  }
  return names;
}

async function fetchModule(files: FileServer, saltenv: string, path: string): Promise<TreeModule[]> {
  const family = TYPESCRIPT_MODULE.exec(path)?.[1];
  const served = family && (await files.find(saltenv, path));
  if (!served) return [];
  const file = await fetchCode(files, served);
  return [{ family, file, members: exportedNames(file) }];
}

/** A tree's modules, in the order of the environments. All the listings are asked for at once. */
export async function findModules(files: FileServer): Promise<TreeModules> {
  const folders = ['_states', '_modules', '_grains'];
  const listed = (await Promise.all(folders.map((folder) => listEverywhere(files, folder)))).flat();
  async function modulesIn(folder: ModuleFolder): Promise<TreeModule[]> {
    const found = listed.filter(({ path }) => path.startsWith(`${folder}/`));
    return (await Promise.all(found.map(({ saltenv, path }) => fetchModule(files, saltenv, path)))).flat();
  }
  const found = [modulesIn('_states'), modulesIn('_modules'), findPython(files, listed)] as const;
  const [_states, _modules, python] = await Promise.all(found);
  return { _states, _modules, python };
}
