import type { FileServer } from './file-server.ts';

/** Templates are read again and again. Larger files are not worth their memory. */
const MAX_CACHED_FILE_BYTES = 256 * 1024;

/** For work that sees the trees as of one moment. Each question goes to `files` once. */
export function remembering(files: FileServer): FileServer {
  const known = new Map<string, Promise<unknown>>();

  function once<T>(question: readonly string[], ask: () => Promise<T>): Promise<T> {
    const key = JSON.stringify(question);
    if (!known.has(key)) known.set(key, ask());
    return known.get(key) as Promise<T>;
  }

  return {
    environments: () => once(['environments'], () => files.environments()),
    describe: (saltenv) => once(['describe', saltenv], () => files.describe(saltenv)),
    find: (saltenv, path) => once(['find', saltenv, path], () => files.find(saltenv, path)),
    list: (saltenv, folder) => once(['list', saltenv, folder], () => files.list(saltenv, folder)),
    hash: (file, algorithm) => once([algorithm, file.saltenv, file.path], () => files.hash(file, algorithm)),
    read: (file) =>
      file.size > MAX_CACHED_FILE_BYTES
        ? files.read(file)
        : once(['read', file.saltenv, file.path], () => files.read(file)),
    stream: (file) => files.stream(file),
    forTops: files.forTops?.bind(files),
  };
}
