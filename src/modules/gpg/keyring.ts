import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { CONFIG_DIR } from '../../base/settings/defaults.ts';
import { arg, type ArgValues } from '../../engine/context/arg.ts';
import type { Context } from '../../engine/context/context.ts';
import type { Host, User } from '../../engine/host/host.ts';
import { readLines } from '../../system/config-file.ts';
import { absolutePath, makeFolders } from '../../system/files/paths.ts';
import { exists } from '../../system/probe.ts';
import { flags, operand } from '../../system/tool.ts';
import { findKey, parseKeys, TRUST, type GpgKey, type TrustLevel } from './keys.ts';

export const keyringArgs = {
  user: arg.string("Whose keys they are; root's unless set. `salt` stands for the keys of the gpg renderer."),
  gnupghome: arg.string("The GnuPG home, in place of the user's."),
  keyring: arg.string("A keyring file to use in place of the home's own."),
};
export type KeyringChoice = Partial<ArgValues<typeof keyringArgs>>;

export const keyserverArg = arg.string('The keyserver to ask.').default('keys.openpgp.org');

export interface GpgResult {
  readonly ok: boolean;
  readonly stdout: Buffer;
  /** gpg's lines for programs, and those for people. */
  readonly status: string;
  readonly said: string;
}

/** The GnuPG home. It may start with `~`. */
export function gnupgHome({ user, gnupghome }: KeyringChoice, { host, settings }: Context): string {
  if (gnupghome) return gnupghome;
  if (user === 'salt') return `${settings.string('config_dir') ?? CONFIG_DIR}/gpgkeys`;
  return user ? `~${user}/.gnupg` : host.facts.environment.GNUPGHOME || '~/.gnupg';
}

export const isUserMissing = async (host: Host, { user }: KeyringChoice): Promise<boolean> =>
  Boolean(user) && user !== 'salt' && !(await host.user(user!));

function succeeded(result: GpgResult): GpgResult {
  if (!result.ok) throw new QctlError(result.said || 'gpg failed');
  return result;
}

/** The keys in a GnuPG home or a keyring file. gpg runs as their owner. */
export class Keyring {
  private constructor(
    private readonly host: Host,
    private readonly owner: User | undefined,
    private readonly home: string,
    readonly file?: string,
    private readonly isScratch = false,
  ) {}

  static async open(context: Context, choice: KeyringChoice): Promise<Keyring> {
    const { host } = context;
    const { user, keyring } = choice;
    if (await isUserMissing(host, choice)) throw new QctlError(`User ${user} does not exist`);
    const owner = user && user !== 'salt' ? await host.user(user) : undefined;
    const home = await absolutePath(host, gnupgHome(choice, context));
    const file = keyring && (await absolutePath(host, keyring.startsWith('~') ? keyring : path.resolve(home, keyring)));
    return new Keyring(host, owner, home, file || undefined);
  }

  /** It makes nothing that is missing, so a plan may call it. */
  async keys(which: 'public' | 'secret' = 'public'): Promise<GpgKey[]> {
    const stores = this.file
      ? [this.file]
      : ['pubring.kbx', 'pubring.gpg', 'public-keys.d'].map((name) => `${this.home}/${name}`);
    if (!(await Promise.all(stores.map((store) => exists(this.host, store)))).includes(true)) return [];
    const trust = (await exists(this.host, `${this.home}/trustdb.gpg`)) ? [] : ['--trust-model', 'always'];
    return parseKeys(succeeded(await this.run([...trust, '--with-colons', `--list-${which}-keys`])).stdout.toString());
  }

  async find(id: string, which?: 'secret'): Promise<GpgKey | undefined> {
    return findKey(await this.keys(which), id);
  }

  /** With `only`, every other key in the data is left out. */
  async import(data: Uint8Array | string, only: readonly string[] = []): Promise<GpgResult> {
    if (only.length === 0) return this.change(['--import'], data);
    const sieve = new Keyring(this.host, this.owner, await this.#scratch(), undefined, true);
    await sieve.run(['--import'], data);
    const offered = await sieve.keys();
    const chosen = only.flatMap((id) => findKey(offered, id)?.fingerprint ?? []);
    if (chosen.length === 0) throw new QctlError(`it does not hold the key ${only.join(' or ')}`);
    return this.import(succeeded(await sieve.run(['--export', ...chosen])).stdout);
  }

  receive(keyserver: string, ids: readonly string[]): Promise<GpgResult> {
    return this.change(['--keyserver', keyserver, '--recv-keys', ...ids.map((id) => operand('key ID', id))]);
  }

  async trust({ fingerprint }: GpgKey, level: TrustLevel): Promise<void> {
    succeeded(await this.change(['--import-ownertrust'], `${fingerprint}:${TRUST[level].number}:\n`));
  }

  async delete({ fingerprint }: GpgKey, withSecret = false): Promise<void> {
    succeeded(await this.run(['--yes', withSecret ? '--delete-secret-and-public-keys' : '--delete-keys', fingerprint]));
  }

  /** As `run`, once the home and the keyring exist. */
  async change(args: readonly string[], stdin?: Uint8Array | string): Promise<GpgResult> {
    const ids = { uid: this.owner?.uid, gid: this.owner?.gid };
    await makeFolders(this.host, this.home, { ...ids, mode: 0o700 });
    // gpg fills an empty file in OpenPGP's format, which apt reads. A file of its own making would be a keybox.
    if (this.file && !(await exists(this.host, this.file))) {
      await makeFolders(this.host, path.dirname(this.file), { ...ids, mode: 0o755 });
      await this.host.write(this.file, Buffer.alloc(0), { ...ids, mode: 0o644 });
    }
    return this.run(args, stdin);
  }

  async run(args: readonly string[], stdin: Uint8Array | string = ''): Promise<GpgResult> {
    const { home, isScratch, options } = await this.#whereabouts();
    // A daemon in a scratch home would race with the home's removal. Only a keyserver cannot do without one.
    const needsDaemon = args.includes('--recv-keys');
    const where = ['--homedir', home, ...options, ...flags({ '--no-autostart': isScratch && !needsDaemon })];
    const argv = ['gpg', '--batch', '--no-tty', '--status-fd', '2', ...where, ...args];
    const env = { LC_ALL: 'C.UTF-8', LANGUAGE: null };
    const { status, stdout, stderr } = await this.host.run(argv, { stdin, env, user: this.owner?.name });
    if (isScratch && needsDaemon)
      await this.host.run(['gpgconf', '--homedir', home, '--kill', 'all'], { user: this.owner?.name });
    const lines = stderr.toString().trim().split('\n');
    const part = (isStatus: boolean): string =>
      lines.filter((line) => line.startsWith('[GNUPG:]') === isStatus).join('\n');
    return { ok: status === 0, stdout, status: part(true), said: part(false) };
  }

  /** A file that gpg can read and others cannot, since a command's arguments are public. */
  async privateFile(content: Uint8Array): Promise<string> {
    const file = `${await this.#scratch()}/given`;
    await this.host.write(file, content, { uid: this.owner?.uid, gid: this.owner?.gid, mode: 0o600 });
    return file;
  }

  async #whereabouts(): Promise<{ home: string; isScratch: boolean; options: string[] }> {
    const { host, home, file, isScratch } = this;
    const options = file ? ['--no-default-keyring', '--keyring', file] : [];
    if (!(await exists(host, home))) return { home: await this.#scratch(), isScratch: true, options };
    // In a home that uses keyboxd, gpg disregards --keyring.
    const settings = file ? await readLines(host, `${home}/common.conf`) : [];
    if (!settings.some((line) => line.trim() === 'use-keyboxd')) return { home, isScratch, options };
    return {
      home: await this.#scratch(),
      isScratch: true,
      options: [...options, '--trustdb-name', `${home}/trustdb.gpg`],
    };
  }

  async #scratch(): Promise<string> {
    const folder = await this.host.temporaryFolder({ forState: true });
    if (this.owner) await this.host.setAttributes(folder, { uid: this.owner.uid, gid: this.owner.gid });
    return folder;
  }
}
