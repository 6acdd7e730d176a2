import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';

/** What the Node that runs qctl needs, to run where nothing else is installed. */
export interface NodeFiles {
  /** The program, its libraries, its data and `builtins`. */
  readonly files: readonly string[];
  /** Distributions keep some built-in modules in files, which Node looks for at these very paths. */
  readonly builtins: readonly string[];
  /** The dynamic loader. A Node that is linked statically has none. */
  readonly loader?: string;
  readonly libraryFolders: readonly string[];
  /** For `NODE_ICU_DATA`, where Node does not hold the data of code pages and languages itself, as on Fedora. */
  readonly icuFolder?: string;
}

const config = process.config as { target_defaults?: { defines?: string[] }; variables: { icu_default_data?: string } };

function icuData(): string[] {
  const folder = process.env.NODE_ICU_DATA || config.variables.icu_default_data;
  const names = folder && existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => /^icudt.*\.dat$/.test(name)).map((name) => path.resolve(folder!, name));
}

async function find(): Promise<NodeFiles> {
  // The dynamic loader names the libraries, as it does for `ldd`.
  const env = { LD_TRACE_LOADED_OBJECTS: '1', LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH ?? '' };
  const { execa } = await import('execa');
  const { stdout: listing } = await execa(process.execPath, ['--version'], { env, extendEnv: false, detached: true });
  const libraries = Array.from(listing.matchAll(/\s(\/.*) \(0x[\da-f]+\)$/gm), (match) => path.normalize(match[1]!));
  const builtins = (config.target_defaults?.defines ?? [])
    .flatMap((define) => /^NODE_SHARED_BUILTIN_\w+_PATH=(\/.*)$/.exec(define)?.[1] ?? [])
    .filter(existsSync);
  const data = icuData();
  return {
    files: [...new Set([process.execPath, ...libraries, ...builtins, ...data])],
    builtins,
    loader: libraries.find((file) => path.basename(file).startsWith('ld-')),
    libraryFolders: [...new Set(libraries.map((file) => path.dirname(file)))],
    icuFolder: data[0] && path.dirname(data[0]),
  };
}

let found: Promise<NodeFiles> | undefined;

export const ownNode = (): Promise<NodeFiles> => (found ??= find());
