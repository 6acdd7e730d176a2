import path from 'node:path';
import { execa, type ExecaError } from 'execa';
import { QctlError, type SourceLocation } from '../../../base/diagnostics/diagnostic.ts';
import { decodeText } from '../../../base/python/text.ts';
import type { Site } from '../../../engine/context/site.ts';
import { shownUrl } from '../../../engine/host/errors.ts';
import { follow } from '../../settings/dom0-files.ts';

export const GIT_SECONDS = 120;
/** For a listing, or a file that is read whole. A file that is streamed has no limit. */
export const MAX_GIT_BYTES = 256 * 1024 * 1024;

export interface Ref {
  readonly kind: 'branch' | 'tag' | 'sha';
  readonly name: string;
  readonly commit: string;
}

export interface TreeEntry {
  readonly kind: 'file' | 'folder' | 'link';
  readonly object: string;
  readonly size: number;
  readonly mode: number;
}

const MIRROR_HINT =
  "dom0 has no network. Make a bundle in a qube ('git bundle create FILE --all'), copy it to dom0, " +
  "run 'git clone --mirror FILE /srv/NAME.git', and list file:///srv/NAME.git in gitfs_remotes.";

/** A local repository, read in place: there is no copy that could be stale, and git is allowed no connection. */
export class Repository {
  /** The work tree, or the repository itself where it is bare. */
  readonly folder: string;
  readonly #gitDir: string;

  constructor(
    site: Site,
    readonly url: string,
    private readonly location: SourceLocation | undefined,
  ) {
    const local = url.replace(/^file:\/\/(localhost)?/, '');
    if (!path.isAbsolute(local)) throw this.unreachable('it is not a local repository', MIRROR_HINT);
    const found = follow(site, local) ?? follow(site, `${local}.git`);
    if (!found?.stats.isDirectory()) {
      throw this.unreachable(
        `${local} is not a folder`,
        `Correct gitfs_remotes, or put the repository there. ${MIRROR_HINT}`,
      );
    }
    this.#gitDir = follow(site, path.join(found.realPath, '.git'))?.realPath ?? found.realPath;
    this.folder = path.basename(found.realPath) === '.git' ? path.dirname(found.realPath) : found.realPath;
  }

  async refs(): Promise<Ref[]> {
    const lines = await this.output('for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/tags');
    return Array.from(
      lines.toString().matchAll(/^(\w+) refs\/(heads|tags)\/(.+)$/gm),
      ([, commit = '', kind, name = '']) => ({
        kind: kind === 'heads' ? 'branch' : 'tag',
        name,
        commit,
      }),
    );
  }

  /** The commit that a hexadecimal name stands for. */
  async commit(name: string): Promise<Ref | undefined> {
    if (!/^[0-9a-f]{4,64}$/.test(name)) return undefined;
    const found = await this.output('rev-parse', '--verify', '--quiet', `${name}^{commit}`).catch(() => undefined);
    return found && { kind: 'sha', name, commit: found.toString().trim() };
  }

  /** Every path of a commit. Submodules are left out. */
  async tree(commit: string): Promise<Map<string, TreeEntry>> {
    const rows = decodeText(await this.output('ls-tree', '-r', '-t', '-l', '-z', '--full-tree', commit));
    const tree = new Map<string, TreeEntry>();
    for (const row of rows.split('\0')) {
      const [, mode = '', type, object = '', size, name] = /^(\d+) (blob|tree) (\w+) +(\S+)\t(.+)$/s.exec(row) ?? [];
      const kind = type === 'tree' ? 'folder' : mode === '120000' ? 'link' : 'file';
      if (name) tree.set(name, { kind, object, size: Number(size), mode: parseInt(mode, 8) & 0o777 });
    }
    return tree;
  }

  read(object: string): Promise<Buffer> {
    return this.output('cat-file', 'blob', object);
  }

  async *stream(object: string): AsyncIterable<Uint8Array> {
    const git = execa('git', this.argv(['cat-file', 'blob', object]), { ...isolated(), buffer: { stdout: false } });
    try {
      yield* git.iterable({ binary: true });
    } catch (error) {
      throw this.failure(error as ExecaError);
    } finally {
      git.kill();
    }
  }

  private argv(args: readonly string[]): string[] {
    return [`--git-dir=${this.#gitDir}`, ...args];
  }

  private async output(...args: string[]): Promise<Buffer> {
    const limits = { timeout: GIT_SECONDS * 1000, maxBuffer: MAX_GIT_BYTES, stripFinalNewline: false };
    try {
      return Buffer.from((await execa('git', this.argv(args), { ...isolated(), ...limits })).stdout);
    } catch (error) {
      throw this.failure(error as ExecaError);
    }
  }

  private failure({ code, stderr, shortMessage }: ExecaError): QctlError {
    if (code === 'ENOENT') {
      const hint = "Install it with 'sudo qubes-dom0-update git', or take gitfs out of fileserver_backend.";
      return new QctlError("gitfs needs the program 'git', which is not installed", { location: this.location, hint });
    }
    const said = stderr instanceof Uint8Array ? Buffer.from(stderr).toString().trim() : '';
    return this.unreachable(
      said || shortMessage,
      'Each entry of gitfs_remotes must be a git repository on this machine.',
    );
  }

  private unreachable(why: string, hint: string): QctlError {
    // The line is not quoted, as the address may hold a password.
    const location = this.location && { file: this.location.file, line: this.location.line };
    return new QctlError(`cannot read the git remote ${shownUrl(this.url)}: ${why}`, { location, hint });
  }
}

/** No terminal, no transport, and none of the caller's `GIT_*` variables, which could point at another repository. */
function isolated() {
  const env = { PATH: process.env.PATH, LC_ALL: 'C', GIT_ALLOW_PROTOCOL: '', GIT_NO_LAZY_FETCH: '1' };
  return { env, extendEnv: false, stdin: 'ignore', detached: true, encoding: 'buffer' } as const;
}
