import path from 'node:path';
import { decodeText } from '../../../base/python/text.ts';
import { pathBelowRoots } from '../../../engine/fileserver/address.ts';
import { MAX_LINK_HOPS } from '../../settings/dom0-files.ts';
import type { Backend, ListedEntry, StoredFile } from '../backend.ts';
import type { RefChooser } from './ref-chooser.ts';
import type { Ref, Repository, TreeEntry } from './repository.ts';

type GitTree = ReadonlyMap<string, TreeEntry>;

const joined = (...parts: string[]): string => parts.filter(Boolean).join('/');

/** What is left of `file` below `folder`; nothing where it lies elsewhere. */
function below(folder: string, file: string): string | undefined {
  if (folder === '') return file;
  return file.startsWith(`${folder}/`) ? file.slice(folder.length + 1) : undefined;
}

/** What one remote has committed. */
export class GitBackend implements Backend {
  #refs: Promise<Ref[]> | undefined;
  readonly #trees = new Map<string, Promise<GitTree>>();

  constructor(
    private readonly repository: Repository,
    private readonly chooser: RefChooser,
  ) {}

  async environments(): Promise<string[]> {
    return this.chooser.environments(await this.refs());
  }

  async describe(saltenv: string): Promise<{ sources: string[]; exclude?: string }> {
    const ref = await this.refOf(saltenv);
    if (!ref) return { sources: [] };
    const setting = `'gitfs_saltenv_blacklist: [${saltenv}]'`;
    const exclude = `To leave out the ${ref.kind} '${ref.name}', put ${setting} in a file in minion.d.`;
    return { sources: [this.name(ref)], exclude: saltenv === 'base' ? undefined : exclude };
  }

  async find(saltenv: string, file: string): Promise<StoredFile | undefined> {
    const inRoot = below(this.chooser.folder('mountpoint', saltenv), file);
    const ref = await this.refOf(saltenv);
    if (!ref || inRoot === undefined) return undefined;
    const inRepository = joined(this.chooser.folder('root', saltenv), inRoot);
    const found = await this.resolve(await this.tree(ref), inRepository);
    if (found?.entry.kind !== 'file') return undefined;
    const { object, size, mode } = found.entry;
    return {
      source: `${this.name(ref)}/${inRepository}`,
      realPath: found.realPath,
      size,
      mode,
      read: () => this.repository.read(object),
      stream: () => this.repository.stream(object),
    };
  }

  async list(saltenv: string, folder: string, keep: (entry: ListedEntry) => boolean): Promise<ListedEntry[]> {
    const ref = await this.refOf(saltenv);
    if (!ref) return [];
    const [root, mountpoint] = [this.chooser.folder('root', saltenv), this.chooser.folder('mountpoint', saltenv)];
    const entries: ListedEntry[] = [];
    for (let above = mountpoint; above !== '.' && below(folder, above); above = path.dirname(above)) {
      entries.push({ path: above, kind: 'folder', realPath: path.join(this.repository.folder, root) });
    }
    const tree = await this.tree(ref);
    for (const [inRepository, entry] of tree) {
      const inRoot = below(root, inRepository);
      if (inRoot === undefined || !below(folder, joined(mountpoint, inRoot))) continue;
      const found = await this.resolve(tree, inRepository);
      entries.push({
        path: joined(mountpoint, inRoot),
        kind: found ? (found.entry.kind === 'file' ? 'file' : 'folder') : 'broken link',
        realPath: found?.realPath ?? path.join(this.repository.folder, inRepository),
        linkTarget: entry.kind === 'link' ? await this.linkTarget(entry) : undefined,
      });
    }
    // git itself writes no `..` into a tree, but a repository from elsewhere may hold one.
    return entries.filter((entry) => pathBelowRoots(entry.path) === entry.path && keep(entry));
  }

  async update(): Promise<void> {
    this.#refs = undefined;
    await this.refs();
  }

  private name(ref: Ref): string {
    return `${this.repository.url} (${ref.kind} ${ref.name})`;
  }

  private refs(): Promise<Ref[]> {
    return (this.#refs ??= this.repository.refs());
  }

  private async refOf(saltenv: string): Promise<Ref | undefined> {
    const refs = await this.refs();
    for (const name of this.chooser.candidates(saltenv)) {
      const named = refs.find((ref) => ref.name === name && this.chooser.takes(ref.kind));
      const ref = named ?? (this.chooser.takes('sha') ? await this.repository.commit(name) : undefined);
      if (ref) return ref;
    }
    return undefined;
  }

  private tree({ commit }: Ref): Promise<GitTree> {
    const tree = this.#trees.get(commit) ?? this.repository.tree(commit);
    this.#trees.set(commit, tree);
    return tree;
  }

  private async linkTarget(link: TreeEntry): Promise<string> {
    return decodeText(await this.repository.read(link.object));
  }

  /** Follows links, but only within the commit. */
  private async resolve(
    tree: GitTree,
    file: string,
    hops = 0,
  ): Promise<{ entry: TreeEntry; realPath: string } | undefined> {
    const entry = tree.get(file);
    if (entry?.kind !== 'link') return entry && { entry, realPath: path.join(this.repository.folder, file) };
    const target = await this.linkTarget(entry);
    if (hops >= MAX_LINK_HOPS || path.isAbsolute(target)) return undefined;
    return this.resolve(tree, path.join(path.dirname(file), target), hops + 1);
  }
}
