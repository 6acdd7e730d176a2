import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { FileServer } from '../fileserver/file-server.ts';
import { fetchCode, type CodeFile } from './files.ts';
import { listEverywhere } from './list.ts';
import { pythonModuleName } from './python.ts';

export type ModuleFolder = '_states' | '_modules';

/** A file in `_states` or `_modules`: fetched, but not run. */
export interface TreeModule {
  readonly family: string;
  readonly language: 'typescript' | 'python';
  readonly file: CodeFile;
  /** The names that its text declares. */
  readonly members: readonly string[];
}

export type TreeModules = Readonly<Record<ModuleFolder, readonly TreeModule[]>>;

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
  const typescript = TYPESCRIPT_MODULE.exec(path)?.[1];
  const name = typescript ?? pythonModuleName(path);
  const served = name && (await files.find(saltenv, path));
  if (!served) return [];
  const file = await fetchCode(files, served);
  const text = textOf(file);
  if (typescript) return [{ family: name, language: 'typescript', file, members: exportedNames(file) }];
  const family = /^__virtualname__\s*=\s*["'](\w+)["']/m.exec(text)?.[1] ?? name;
  const members = Array.from(text.matchAll(/^def ([a-zA-Z]\w*)/gm), (match) => match[1]!);
  return [{ family, language: 'python', file, members }];
}

/** A tree's modules, in the order of the environments. All the listings are asked for at once. */
export async function findModules(files: FileServer): Promise<TreeModules> {
  async function modulesIn(folder: ModuleFolder): Promise<TreeModule[]> {
    const found = await listEverywhere(files, folder);
    return (await Promise.all(found.map(({ saltenv, path }) => fetchModule(files, saltenv, path)))).flat();
  }
  const [_states, _modules] = await Promise.all([modulesIn('_states'), modulesIn('_modules')]);
  return { _states, _modules };
}
