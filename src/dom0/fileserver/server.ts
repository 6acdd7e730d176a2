import { pathBelowRoots } from '../../engine/fileserver/address.ts';
import type { FileServer, Listing, ServedFile } from '../../engine/fileserver/file-server.ts';
import type { HashAlgorithm } from '../../engine/host/host.ts';
import type { Backend, ListedEntry, Place, StoredFile } from './backend.ts';
import { vanished } from './roots.ts';

/** What a server keeps back. A file that it keeps back looks just like one that is missing. */
export interface FileFilter {
  /** Sees the path as it was asked for. */
  asked?(path: string): boolean;
  /** Asked for at each request. It sees where a path leads, and whether that one file was asked for by name. */
  served(): (path: string, place: Place, byName: boolean) => boolean;
}

/** Several backends as one server: the first that has a path serves it. */
export class Server implements FileServer {
  /** Where `find` found each file, for the read that follows it. Any later read looks anew. */
  readonly #unread = new WeakMap<ServedFile, StoredFile>();

  constructor(
    private readonly backends: () => Promise<readonly Backend[]>,
    private readonly filter: FileFilter,
  ) {}

  async environments(): Promise<string[]> {
    const lists = await this.fromEach((backend) => backend.environments());
    return [...new Set(lists.flat())];
  }

  async describe(saltenv: string): ReturnType<FileServer['describe']> {
    const parts = await this.fromEach((backend) => backend.describe(saltenv));
    return { sources: parts.flatMap((part) => part.sources), exclude: parts.find((part) => part.exclude)?.exclude };
  }

  async find(saltenv: string, asked: string): Promise<ServedFile | undefined> {
    const path = this.clean(asked);
    const stored = path && (await this.stored(saltenv, path));
    if (!stored) return undefined;
    const file = { saltenv, path, source: stored.source, size: stored.size, mode: stored.mode };
    this.#unread.set(file, stored);
    return file;
  }

  async list(saltenv: string, asked: string): Promise<Listing> {
    const folder = this.clean(asked);
    if (folder === undefined) return { files: [], folders: [], links: [] };
    const served = this.filter.served();
    const keep = (entry: ListedEntry): boolean => served(entry.path, entry, false);
    const byPath = new Map<string, ListedEntry>();
    for (const entry of (await this.fromEach((backend) => backend.list(saltenv, folder, keep))).flat()) {
      if (!byPath.has(entry.path)) byPath.set(entry.path, entry);
    }
    const entries = [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
    return {
      files: entries.filter(({ kind }) => kind === 'file').map(({ path }) => path),
      folders: entries.filter(({ kind }) => kind === 'folder').map(({ path }) => path),
      links: entries.flatMap(({ path, linkTarget }) => (linkTarget === undefined ? [] : [[path, linkTarget] as const])),
    };
  }

  async read(file: ServedFile): Promise<Buffer> {
    return (await this.again(file)).read();
  }

  async *stream(file: ServedFile): AsyncIterable<Uint8Array> {
    yield* (await this.again(file)).stream();
  }

  async hash(file: ServedFile, algorithm: HashAlgorithm): Promise<string> {
    const hash = (await import('node:crypto')).createHash(algorithm);
    for await (const chunk of this.stream(file)) hash.update(chunk);
    return hash.digest('hex');
  }

  async update(): Promise<void> {
    await this.fromEach((backend) => backend.update?.());
  }

  private async fromEach<T>(ask: (backend: Backend) => T | Promise<T>): Promise<T[]> {
    return Promise.all((await this.backends()).map(async (backend) => ask(backend)));
  }

  private clean(asked: string): string | undefined {
    return this.filter.asked?.(asked) === false ? undefined : pathBelowRoots(asked);
  }

  private async stored(saltenv: string, path: string): Promise<StoredFile | undefined> {
    for (const backend of await this.backends()) {
      const stored = await backend.find(saltenv, path);
      if (stored) return this.filter.served()(path, stored, true) ? stored : undefined;
    }
    return undefined;
  }

  /** Only the environment and the path of a `ServedFile` are believed, so a made-up one gains nothing. */
  private async again(file: ServedFile): Promise<StoredFile> {
    const found = this.#unread.get(file);
    if (found && this.#unread.delete(file)) return found;
    const path = this.clean(file.path);
    return (path && (await this.stored(file.saltenv, path))) || vanished(`salt://${file.path}`);
  }
}
