import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import type { StateSummary } from '../engine/context/events.ts';
import type { FileInfo, Host } from '../engine/host/host.ts';
import type { Secrets } from '../language/secrets/secrets.ts';

export const MAX_FILE_MARKS = 5000;
export const MAX_MARKED_PATH = 256;
const DIGEST_LENGTH = 12;

/** How a run found a path that its states manage, and how it left it. */
export interface FileMark {
  readonly path: string;
  readonly found: string;
  readonly left: string;
}

const digest = (about: unknown[], content: Uint8Array | string = ''): string =>
  createHash('sha256').update(JSON.stringify(about)).update(content).digest('hex').slice(0, DIGEST_LENGTH);

/** `STAT` or `STAT:CONTENT`, both digests. No digest is made of content that holds a secret, as it could be guessed. */
function markOf(info: FileInfo | undefined, secrets: Secrets): string {
  if (!info) return digest([]);
  const { kind, mode, uid, gid, linkTarget, size, mtime, content } = info;
  const attributes = [kind, mode, uid, gid, linkTarget && secrets.mask(linkTarget)];
  if (kind !== 'file') return digest(attributes);
  const stat = digest([...attributes, size, mtime]);
  return content && !secrets.holds(content.toString()) ? `${stat}:${digest(attributes, content)}` : stat;
}

/** Content decides where both marks have it, so that a file which was only touched is the same. */
export function isSameFile(a: string, b: string): boolean {
  const [first, second] = [a.split(':'), b.split(':')];
  const part = first[1] && second[1] ? 1 : 0;
  return first[part] === second[part];
}

/** Marks files from what the states look at anyway, so that a run which changes nothing asks its host for nothing more. */
export class FileWatch {
  readonly host: Host;
  readonly #found = new Map<string, { readonly mark: string; readonly isRead: boolean }>();

  constructor(
    private readonly inner: Host,
    private readonly secrets: Secrets,
  ) {
    const stat: Host['stat'] = async (path, options) => {
      const info = await inner.stat(path, options);
      if (!options?.follow && path.startsWith('/')) this.#see(posix.resolve(path), info, options?.willRead === true);
      return info;
    };
    this.host = { ...inner, stat };
  }

  /** For the files that were read to be compared, and the paths that states name. */
  async marks(ended: readonly StateSummary[], lasts: (path: string) => boolean = () => true): Promise<FileMark[]> {
    const places = new Set(ended.flatMap(({ place }) => (place?.startsWith('/') ? posix.resolve(place) : [])));
    const hasChanges = ended.some(({ changed, result }) => changed && result !== null);
    const isMarked = (path: string): boolean =>
      path.length <= MAX_MARKED_PATH && lasts(path) && !this.secrets.holds(path);
    const managed = [...this.#found].filter(([path, { isRead }]) => (isRead || places.has(path)) && isMarked(path));
    const marks = managed.slice(0, MAX_FILE_MARKS).map(async ([path, { mark, isRead }]) => {
      const left = hasChanges ? markOf(await this.inner.stat(path, { willRead: isRead }), this.secrets) : mark;
      return { path, found: mark, left };
    });
    return Promise.all(marks).catch(() => []);
  }

  /** The first look counts. A later one at the same file may add its content. */
  #see(path: string, info: FileInfo | undefined, isRead: boolean): void {
    const first = this.#found.get(path);
    if (first && (first.isRead || !isRead)) return;
    const mark = markOf(info, this.secrets);
    this.#found.set(path, { mark: !first || isSameFile(first.mark, mark) ? mark : first.mark, isRead });
  }
}
