import { isIP } from 'node:net';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { repr, str } from '../base/python/repr.ts';
import type { Context } from '../engine/context/context.ts';
import type { Host } from '../engine/host/host.ts';
import { editConfig, readLines } from './config-file.ts';

export interface HostsEntry {
  readonly aliases: readonly string[];
  readonly comment?: string;
}

export function hostsPath({ settings, grains, pillar }: Context): string {
  return str(settings.get('hosts.file') ?? grains.get('hosts.file') ?? pillar.get('hosts.file') ?? '/etc/hosts');
}

function parse(line: string): (HostsEntry & { ip: string }) | undefined {
  const [fields = '', ...comment] = line.split('#');
  const [ip, ...aliases] = fields.trim().split(/\s+/);
  return ip ? { ip, aliases, comment: comment.join('#').trim() || undefined } : undefined;
}

function format(ip: string, { aliases, comment }: HostsEntry): string {
  return [ip, aliases.join(' '), comment && `# ${comment}`].filter(Boolean).join('\t\t');
}

function checkEntry(ip: string, { aliases, comment = '' }: HostsEntry): void {
  if (!isIP(ip)) throw new QctlError(`Invalid IP Address for ${aliases.join(' ')} (${ip})`);
  const wrong = aliases.find((alias) => !/^[^\s#]+$/.test(alias));
  if (wrong !== undefined) throw new QctlError(`${repr(wrong)} is not a valid host name`);
  if (/[\r\n]/.test(comment)) throw new QctlError('a comment in the hosts file must be one line');
}

/** The hosts file, with edits that last only once it is saved. They lay the file out as Salt's do. */
export class HostsFile {
  #lines: readonly string[];

  private constructor(
    private readonly host: Host,
    private readonly path: string,
    private readonly before: readonly string[],
  ) {
    this.#lines = before;
  }

  static async read(context: Context): Promise<HostsFile> {
    const path = hostsPath(context);
    return new HostsFile(context.host, path, await readLines(context.host, path));
  }

  /** Each address with the names of all its lines, and each line of comment under `comment-N`. */
  table(): Map<string, HostsEntry | string> {
    const table = new Map<string, HostsEntry | string>();
    let comments = 0;
    for (const line of this.#lines.filter((one) => one.trim())) {
      const entry = parse(line);
      const earlier = entry && table.get(entry.ip);
      if (!entry) table.set(`comment-${comments++}`, line.trim());
      else if (typeof earlier !== 'object') table.set(entry.ip, { aliases: entry.aliases, comment: entry.comment });
      else {
        const comment = [earlier.comment, entry.comment].filter(Boolean).join('; ') || undefined;
        table.set(entry.ip, { aliases: [...earlier.aliases, ...entry.aliases], comment });
      }
    }
    return table;
  }

  entry(ip: string): HostsEntry {
    const found = this.table().get(ip);
    return typeof found === 'object' ? found : { aliases: [] };
  }

  addressesOf(name: string): string[] {
    return [...this.table()].flatMap(([ip, entry]) =>
      typeof entry === 'object' && entry.aliases.includes(name) ? [ip] : [],
    );
  }

  add(ip: string, name: string): void {
    const { aliases, comment } = this.entry(ip);
    if (!aliases.includes(name)) this.#rewrite(ip, { aliases: [...aliases, name], comment });
  }

  setComment(ip: string, comment: string): void {
    if (this.entry(ip).comment !== comment) this.#rewrite(ip, { ...this.entry(ip), comment });
  }

  remove(ip: string, name: string): void {
    this.#lines = this.#lines.flatMap((line) => {
      const entry = parse(line);
      if (entry?.ip !== ip || !entry.aliases.includes(name)) return [line];
      const others = entry.aliases.filter((alias) => alias !== name);
      return others.length > 0 ? [`${ip}\t\t${others.join(' ')} ${entry.comment ? `# ${entry.comment}` : ''}`] : [];
    });
  }

  /** One line takes the place of all that the address has. With no names, none does. */
  set(ip: string, entry: HostsEntry): void {
    checkEntry(ip, entry);
    const at = this.#lines.findIndex((line) => parse(line)?.ip === ip);
    const others = this.#lines.filter((line) => parse(line)?.ip !== ip);
    this.#lines =
      entry.aliases.length > 0 ? others.toSpliced(at < 0 ? others.length : at, 0, format(ip, entry)) : others;
  }

  async save(): Promise<void> {
    if (this.#lines.join('\n') !== this.before.join('\n'))
      await editConfig(this.host, this.path, this.before, this.#lines);
  }

  #rewrite(ip: string, entry: HostsEntry): void {
    checkEntry(ip, entry);
    this.#lines = [...this.table().set(ip, entry)].map(([key, one]) =>
      typeof one === 'string' ? one : format(key, one),
    );
  }
}
