import { check, parseUntrustedJson, schema } from '../../base/untrusted.ts';
import type { Attributes, Group, Host, User } from '../../engine/host/host.ts';
import { isWithin } from '../../engine/host/path.ts';

export const OWNERS_FILE = '/.qctl-owners.json';
const MAX_OWNED_PATHS = 100_000;

type NotedOwner = Required<Pick<Attributes, 'uid' | 'gid'>>;

export const FOLDER_USERS: readonly User[] = [
  { name: 'root', uid: 0, gid: 0, gecos: 'root', home: '/root', shell: '/bin/bash', groups: ['root'] },
  { name: 'user', uid: 1000, gid: 1000, gecos: '', home: '/home/user', shell: '/bin/bash', groups: ['user', 'qubes'] },
];

export const FOLDER_GROUPS: readonly Group[] = [
  { name: 'root', gid: 0, members: [] },
  { name: 'user', gid: 1000, members: [] },
  { name: 'qubes', gid: 98, members: ['user'] },
];

/** An ordinary user cannot give files away, so a plain folder notes its owners in a file instead. */
export class FolderOwners {
  #loaded: Promise<Map<string, NotedOwner>> | undefined;

  constructor(
    private readonly machine: Host,
    private readonly root: string,
  ) {}

  async of(path: string): Promise<NotedOwner> {
    const id = isWithin(path, '/home/user') ? 1000 : 0;
    return (await this.#noted()).get(path) ?? { uid: id, gid: id };
  }

  async set(path: string, attributes: Attributes = {}): Promise<void> {
    const old = await this.of(path);
    const { uid = old.uid, gid = old.gid } = attributes;
    if (uid === old.uid && gid === old.gid) return;
    (await this.#noted()).set(path, { uid, gid });
    await this.#save();
  }

  /** Carries the owners of a tree to its new place, or forgets them if it has none. */
  async move(from: string, to?: string): Promise<void> {
    const noted = await this.#noted();
    const moved = [...noted].filter(([path]) => isWithin(path, from));
    for (const [path, owner] of moved) {
      noted.delete(path);
      if (to !== undefined) noted.set(to + path.slice(from.length), owner);
    }
    if (moved.length > 0) await this.#save();
  }

  #noted(): Promise<Map<string, NotedOwner>> {
    return (this.#loaded ??= this.#load());
  }

  async #load(): Promise<Map<string, NotedOwner>> {
    const file = this.root + OWNERS_FILE;
    if (!(await this.machine.stat(file))) return new Map();
    const json = parseUntrustedJson(await this.machine.read(file), { depth: 2, values: 3 * MAX_OWNED_PATHS }, file);
    const owner = schema.object({ uid: schema.integer(), gid: schema.integer() });
    return new Map(Object.entries(check(json, schema.record(owner, MAX_OWNED_PATHS), file)));
  }

  async #save(): Promise<void> {
    const json = JSON.stringify(Object.fromEntries(await this.#noted()));
    await this.machine.write(this.root + OWNERS_FILE, Buffer.from(json));
  }
}
