import type fs from 'node:fs';
import type { FileServer } from '../../engine/fileserver/file-server.ts';

type Soon<T> = T | Promise<T>;

/** Where an entry really is, which decides who may see it. */
export interface Place {
  /** With every link resolved. For an entry in git, where it would be in the repository's work tree. */
  readonly realPath: string;
  readonly stats?: fs.Stats;
}

export interface StoredFile extends Place {
  readonly source: string;
  readonly size: number;
  readonly mode: number;
  read(): Soon<Buffer>;
  stream(): AsyncIterable<Uint8Array>;
}

export interface ListedEntry extends Place {
  readonly path: string;
  readonly kind: 'file' | 'folder' | 'broken link';
  /** Set for a link that stays within its root, and for a broken one. */
  readonly linkTarget?: string;
}

/** One kind of store behind `salt://`. It is only given paths that stay below the roots. */
export interface Backend {
  environments(): Soon<readonly string[]>;
  describe(saltenv: string): Soon<Awaited<ReturnType<FileServer['describe']>>>;
  find(saltenv: string, path: string): Soon<StoredFile | undefined>;
  /** What lies below `folder`, without the entries that `keep` refuses and all below them. */
  list(saltenv: string, folder: string, keep: (entry: ListedEntry) => boolean): Soon<readonly ListedEntry[]>;
  update?(): Promise<void>;
}
