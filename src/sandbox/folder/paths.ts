import { posix } from 'node:path';
import { cannot } from '../../engine/host/errors.ts';
import type { Host } from '../../engine/host/host.ts';
import { MAX_LINKS } from '../../engine/host/limits.ts';
import { isWithin, withoutLastSlash } from '../../engine/host/path.ts';

/** Resolves paths as the kernel would if the folder were the root, so that no link and no `..` leads out of it. */
export class FolderPaths {
  /** The machine's own temporary folders, which keep their paths. */
  readonly temporary: string[] = [];

  constructor(
    private readonly machine: Host,
    private readonly root: string,
  ) {}

  /** Where a resolved path lies on the machine. */
  onMachine(resolved: string): string {
    return this.temporary.some((folder) => isWithin(resolved, folder)) ? resolved : posix.join(this.root, resolved);
  }

  /** The path with no links in it, but for its last part unless `follow` is set. */
  async resolve(path: string, follow: boolean): Promise<string> {
    const left = withoutLastSlash(path).split('/');
    let resolved = '/';
    let links = 0;
    for (let part = left.shift(); part !== undefined; part = left.shift()) {
      const next = posix.join(resolved, part);
      const looks = next !== '/' && (follow || left.length > 0);
      const target = looks ? (await this.machine.stat(this.onMachine(next)))?.linkTarget : undefined;
      if (target === undefined) {
        resolved = next;
        continue;
      }
      if (++links > MAX_LINKS) throw cannot(`resolve ${path}`, 'Too many levels of symbolic links', 'ELOOP');
      if (target.startsWith('/')) resolved = '/';
      left.unshift(...target.split('/'));
    }
    return resolved;
  }
}
