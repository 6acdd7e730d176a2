import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { cannot } from '../../engine/host/errors.ts';
import type { Attributes, Content, FileInfo, Host } from '../../engine/host/host.ts';
import { MAX_LINKS } from '../../engine/host/limits.ts';
import { isWithin } from '../../engine/host/path.ts';

/** A machine's files as they would be after some writes, which are kept in memory. */
export class Draft {
  /** By resolved path. `undefined` is what was removed. A folder here hides all that the machine has below it. */
  readonly #entries: Map<string, FileInfo | undefined>;
  /** Temporary folders that are really there, for the programs that work on copies. */
  readonly #scratch: string[] = [];
  readonly host: Host;

  constructor(
    private readonly machine: Host,
    earlier?: Draft,
  ) {
    this.#entries = new Map(earlier && earlier.#entries);
    this.host = this.#asHost();
  }

  #isDrafted(file: string): boolean {
    return this.#entries.has(file) || (file !== '/' && this.#isDrafted(path.dirname(file)));
  }

  async #entry(file: string): Promise<FileInfo | undefined> {
    return this.#isDrafted(file) ? this.#entries.get(file) : this.machine.stat(file);
  }

  async #resolve(file: string, follow = true): Promise<string> {
    const parts = file.split('/').filter(Boolean);
    let [resolved, links] = ['/', 0];
    for (let part; (part = parts.shift()) !== undefined;) {
      const next = path.join(resolved, part);
      const target = follow || parts.length > 0 ? (await this.#entry(next))?.linkTarget : undefined;
      if (target !== undefined && ++links > MAX_LINKS) throw cannot(`resolve ${file}`, 'too many links', 'ELOOP');
      parts.unshift(...(target?.split('/').filter(Boolean) ?? []));
      resolved = target === undefined ? next : target.startsWith('/') ? '/' : resolved;
    }
    return resolved;
  }

  async #list(folder: string): Promise<(FileInfo & { name: string })[]> {
    const real = this.#isDrafted(folder) ? [] : await this.machine.list(folder);
    const drafted = [...this.#entries].flatMap(([file, entry]) =>
      entry && path.dirname(file) === folder ? [{ ...entry, name: path.basename(file) }] : [],
    );
    return [...real.filter(({ name }) => !this.#entries.has(path.join(folder, name))), ...drafted];
  }

  async #read(named: string): Promise<Buffer> {
    const file = await this.#resolve(named);
    if (!this.#isDrafted(file)) return this.machine.read(file);
    const content = this.#entries.get(file)?.content;
    if (!content) throw cannot(`read ${named}`, 'there is no such file', 'ENOENT');
    return content;
  }

  async #bytesOf(content: Content): Promise<Buffer> {
    if ('copyOf' in content) return this.#read(content.copyOf);
    return content instanceof Uint8Array ? Buffer.from(content) : buffer(content);
  }

  async #put(
    named: string,
    entry: (Pick<FileInfo, 'kind' | 'content' | 'linkTarget'> & Attributes) | undefined,
  ): Promise<void> {
    const file = await this.#resolve(named, false);
    for (const other of this.#entries.keys()) if (other.startsWith(`${file}/`)) this.#entries.delete(other);
    const [now, size] = [Date.now() / 1000, entry?.content?.length ?? 0];
    const { mode = entry?.kind === 'file' ? 0o644 : 0o755, uid = 0, gid = 0 } = entry ?? {};
    this.#entries.set(file, entry && { ...entry, mode, uid, gid, size, atime: now, mtime: now, ctime: now });
  }

  async #copy(named: string, to: string): Promise<void> {
    const from = await this.#resolve(named, false);
    const found = await this.#entry(from);
    if (!found || isWithin(await this.#resolve(to, false), from))
      throw cannot(`move ${named}`, `it cannot become ${to}`);
    await this.#put(to, { ...found, content: found.kind === 'file' ? await this.#read(from) : undefined });
    for (const { name } of found.kind === 'directory' ? await this.#list(from) : [])
      await this.#copy(`${from}/${name}`, `${to}/${name}`);
  }

  #asHost(): Host {
    const { machine } = this;
    const isScratch = (file: string): boolean => this.#scratch.some((folder) => isWithin(file, folder));
    const host: Host = {
      ...machine,
      stat: async (file, options) => this.#entry(await this.#resolve(file, options?.follow ?? false)),
      list: async (folder) => this.#list(await this.#resolve(folder)),
      realpath: (file) => this.#resolve(file),
      read: async (file, range) =>
        (await this.#read(file)).subarray(range?.offset, range && range.offset + range.length),
      hash: async (file, algorithm) =>
        (await import('node:crypto'))
          .createHash(algorithm)
          .update(await this.#read(file))
          .digest('hex'),

      write: async (file, given, options) => {
        const content = await this.#bytesOf(given);
        const { mode, uid, gid } = options ?? {};
        return isScratch(file)
          ? machine.write(file, content)
          : this.#put(file, { kind: 'file', content, mode, uid, gid });
      },
      append: async (file, bytes) =>
        host.write(await this.#resolve(file), Buffer.concat([await this.#read(file), bytes])),
      mkdir: (folder, attributes) =>
        isScratch(folder) ? machine.mkdir(folder) : this.#put(folder, { ...attributes, kind: 'directory' }),
      symlink: (linkTarget, file) => this.#put(file, { kind: 'link', linkTarget }),
      hardlink: (target, file) => this.#copy(target, file),
      rename: (from, to) => this.#copy(from, to).then(() => this.#put(from, undefined)),
      remove: (file) => this.#put(file, undefined),
      setAttributes: () => Promise.resolve(),
      download: async (url, file, options) => {
        const copyOf = `${await host.temporaryFolder({ forState: true })}/download`;
        await machine.download(url, copyOf, options);
        await host.write(file, { copyOf });
      },
      temporaryFolder: async (options) => {
        if (options?.parent === undefined) {
          this.#scratch.push(await machine.temporaryFolder(options));
          return this.#scratch.at(-1)!;
        }
        const folder = `${options.parent}/.qctl-draft-${this.#entries.size}`;
        await this.#put(folder, { kind: 'directory' });
        return folder;
      },
    };
    return host;
  }
}
