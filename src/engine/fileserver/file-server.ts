import type { HashAlgorithm } from '../host/host.ts';

export interface ServedFile {
  readonly saltenv: string;
  /** The path below the roots, as after `salt://`. */
  readonly path: string;
  /** Where it really is, for messages: a path in dom0, or a git remote with its branch and path. */
  readonly source: string;
  readonly size: number;
  readonly mode: number;
}

/** Everything below a folder of the roots, as sorted paths from the roots. */
export interface Listing {
  readonly files: readonly string[];
  readonly folders: readonly string[];
  /** The links among them, each with its target as written. */
  readonly links: readonly (readonly [path: string, target: string])[];
}

/** What `salt://` names: the file roots and git remotes, or the pillar roots. */
export interface FileServer {
  /** In the order of the settings. */
  environments(): Promise<readonly string[]>;
  /** Where an environment comes from, for messages; `exclude` says how to leave out one that comes from git. */
  describe(saltenv: string): Promise<{ readonly sources: readonly string[]; readonly exclude?: string }>;
  find(saltenv: string, path: string): Promise<ServedFile | undefined>;
  /** `folder` is empty for the whole environment. */
  list(saltenv: string, folder: string): Promise<Listing>;
  /** The whole file. Use `stream` for one that may be large. */
  read(file: ServedFile): Promise<Buffer>;
  stream(file: ServedFile): AsyncIterable<Uint8Array>;
  hash(file: ServedFile, algorithm: HashAlgorithm): Promise<string>;
  /** The same files, for reading the tops alone. What is read there does not count as read for the target's states. */
  forTops?(): FileServer;
  /** Looks at the git remotes again. Until then, a run sees each branch as it first found it. Only dom0 can. */
  update?(): Promise<void>;
}
