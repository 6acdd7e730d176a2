import { createHash, createHmac, randomBytes } from 'node:crypto';
import path from 'node:path';
import { QctlError } from '../base/diagnostics/diagnostic.ts';
import { arg, type ArgValues } from '../engine/context/arg.ts';
import { caselessChoice } from '../engine/context/caseless-choice.ts';
import type { Host, User } from '../engine/host/host.ts';
import { editConfig, readLines } from './config-file.ts';
import { isFolder, makeFolders } from './files/paths.ts';
import { flags, operand, outputLines, runTool } from './tool.ts';

const SYSTEM_FILE = '/etc/ssh/ssh_known_hosts';
const HASHES = ['sha256', 'md5', 'sha1', 'sha224', 'sha384', 'sha512'] as const;

/** In the order in which `ssh.set_known_host` takes them. */
export const knownHostArgs = {
  user: arg.string("Whose file it is. Without a user, it is the system's."),
  hostname: arg.string('The name or address of the server.').required(),
  fingerprint: arg.string("Accept only the key with this fingerprint: in hex with colons, or as ssh's `SHA256:...`."),
  key: arg.string('The public key, in base64. The server is then not asked for it.'),
  port: arg.integer("The server's port, if it is not 22."),
  enc: arg.string('The type of the key, such as `ssh-ed25519`.'),
  config: arg.string(`The file: ${SYSTEM_FILE} unless set or, from a user's home, \`.ssh/known_hosts\`.`),
  hash_known_hosts: arg.flag('Write a hash in place of the name.', true),
  timeout: arg.integer('Seconds to wait for the server.').default(5),
  fingerprint_hash_type: caselessChoice(HASHES, 'The hash of a fingerprint in hex.').default('sha256'),
};
type KnownHostArgs = ArgValues<typeof knownHostArgs>;
type KnownServer = Pick<KnownHostArgs, 'hostname'> & Partial<KnownHostArgs>;

export type HostKey = { hostname: string; enc: string; key: string; fingerprint?: string };

export function knownHostsPath({ user, config }: Partial<KnownHostArgs>, home = `~${user}`): string {
  if (config?.startsWith('/')) return config;
  if (user) return `${home}/${config || '.ssh/known_hosts'}`;
  if (config) throw new QctlError('If not specifying a "user", specify an absolute "config".');
  return SYSTEM_FILE;
}

const digestOf = (key: string, type = 'sha256'): Buffer => createHash(type).update(key, 'base64').digest();
const hexFingerprint = (key: string, type?: string): string =>
  digestOf(key, type).toString('hex').replace(/..\B/g, '$&:');

function hasFingerprint(key: string, { fingerprint = '', fingerprint_hash_type }: KnownServer): boolean {
  if (fingerprint.startsWith('SHA256:')) return digestOf(key).equals(Buffer.from(fingerprint.slice(7), 'base64'));
  const hex = fingerprint.toLowerCase();
  return hex === `md5:${hexFingerprint(key, 'md5')}` || hex === hexFingerprint(key, fingerprint_hash_type);
}

/** Lines that start with `@revoked` or `@cert-authority` are no host's keys. */
function parse(line: string, hashType?: string): HostKey | undefined {
  const [, hostname, enc = '', key = ''] = /^\s*([^\s#@]\S*)\s+(\S+)\s+([\w+/=]+)(?:\s|$)/.exec(line) ?? [];
  return hostname ? { hostname, key, enc, fingerprint: hexFingerprint(key, hashType) } : undefined;
}

function nameOf({ hostname, port = 22 }: KnownServer): string {
  if (/[\s#@]/.test(operand('host name', hostname))) throw new QctlError(`'${hostname}' is not a valid host name`);
  return (port === 22 ? hostname : `[${hostname}]:${port}`).toLowerCase();
}

const hashOf = (name: string, salt: Buffer): string =>
  `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')}`;

/** A pattern cannot be hashed. */
const hashed = (names: string): string[] =>
  /[*?!|]/.test(names) ? [names] : names.split(',').map((name) => hashOf(name.toLowerCase(), randomBytes(20)));

function isFor(server: KnownServer, { hostname: field }: HostKey): boolean {
  const salt = /^\|1\|([^|]+)\|/.exec(field)?.[1];
  const listed = field.toLowerCase().split(',');
  return nameOf(server)
    .split(',')
    .some((name) => (salt ? hashOf(name, Buffer.from(salt, 'base64')) === field : listed.includes(name)));
}

/** The key that the arguments spell out, if they do. A key starts with the name of its own type. */
function givenKey(server: KnownServer): HostKey | undefined {
  const key = server.key?.replace(/\s/g, '');
  if (!key) return undefined;
  const blob = Buffer.from(/^[\w+/]{8,}=*$/.test(key) ? key : '', 'base64');
  const enc = blob.toString('latin1', 4, 4 + (blob[3] ?? 0));
  if (!/^(ssh|ecdsa|sk)-[\w@.-]+$/.test(enc))
    throw new QctlError('key is not an SSH public key', {
      hint: 'Give its base64 part alone, which starts with AAAA.',
    });
  if (!isOfType(enc, server.enc)) throw new QctlError(`key is of the type ${enc}, not ${server.enc}`);
  if (server.fingerprint && !hasFingerprint(key, server)) throw new QctlError('key does not have that fingerprint');
  return { hostname: server.hostname, enc, key };
}

const isOfType = (type: string, enc = ''): boolean =>
  enc.split(',').some((one) => type.includes(one.replace(/^rsa-sha2.*/, 'rsa').replace(/^dsa$/, 'dss')));

/** Asks the server itself. */
export async function scanKeys(host: Host, server: KnownServer): Promise<HostKey[]> {
  const { port, enc, timeout, hash_known_hosts, hostname } = server;
  const options = flags({ '-p': port, '-t': enc, '-T': timeout, '-H': hash_known_hosts });
  const { stdout } = await runTool(host, ['ssh-keyscan', ...options, operand('host name', hostname)]);
  return outputLines(stdout).flatMap((line) => parse(line, server.fingerprint_hash_type) ?? []);
}

/** A known_hosts file. Lines that are not being changed stay as they are. */
export class KnownHosts {
  private constructor(
    private readonly host: Host,
    readonly path: string,
    private readonly owner: User | undefined,
    private readonly lines: readonly string[],
  ) {}

  static async read(host: Host, where: Partial<KnownHostArgs>): Promise<KnownHosts> {
    const owner = where.user ? await host.user(where.user) : undefined;
    if (where.user && !owner) throw new QctlError(`User ${where.user} does not exist`);
    const file = knownHostsPath(where, owner?.home);
    return new KnownHosts(host, file, owner, await readLines(host, file));
  }

  /** None, as in Salt, where there is no key. */
  keysOf(server: KnownServer): HostKey[] | null {
    const keys = this.lines.flatMap((line) => parse(line, server.fingerprint_hash_type) ?? []);
    const own = keys.filter((key) => isFor(server, key));
    return own.length > 0 ? own : null;
  }

  status(server: KnownServer): 'add' | 'update' | 'exists' {
    const [stored, given] = [this.keysOf(server), givenKey(server)];
    const fits = ({ key, enc }: HostKey): boolean =>
      given ? key === given.key : server.fingerprint ? hasFingerprint(key, server) : isOfType(enc, server.enc);
    return !stored ? 'add' : stored.some(fits) ? 'exists' : 'update';
  }

  /** Stores the server's keys in place of those of the same types. */
  async set(server: KnownHostArgs): Promise<{ old: HostKey[] | null; new: HostKey[] }> {
    const given = givenKey(server);
    const offered = given ? [given] : await scanKeys(this.host, server);
    if (offered.length === 0) throw new QctlError(`Unable to receive remote host keys from ${nameOf(server)}`);
    // A fingerprint vouches for one key, and not for the others that came with it.
    const keys = offered.filter(({ key }) => !server.fingerprint || hasFingerprint(key, server));
    if (keys.length === 0) {
      throw new QctlError(
        'Remote host public keys found but none of their fingerprints match the one you have provided',
        {
          hint: 'A fingerprint in hex is taken as SHA-256, unless fingerprint_hash_type says otherwise.',
        },
      );
    }
    const fields = (key: HostKey): string[] =>
      !given ? [key.hostname] : server.hash_known_hosts ? hashed(nameOf(server)) : [nameOf(server)];
    const added = keys.flatMap((key) => fields(key).map((field) => `${field} ${key.enc} ${key.key}`));
    await this.#save([...this.#without(server, (old) => keys.some(({ enc }) => enc === old.enc)), ...added]);
    return { old: this.keysOf(server), new: keys };
  }

  remove(server: KnownServer): Promise<void> {
    return this.#save(this.#without(server, () => true));
  }

  hashAll(): Promise<void> {
    const hashLine = (line: string): string[] => {
      const names = parse(line)?.hostname;
      return names ? hashed(names).map((field) => line.replace(names, () => field)) : [line];
    };
    return this.#save(this.lines.flatMap(hashLine));
  }

  #without(server: KnownServer, goes: (key: HostKey) => boolean): string[] {
    return this.lines.filter((line) => {
      const key = parse(line);
      return !(key && isFor(server, key) && goes(key));
    });
  }

  async #save(lines: readonly string[]): Promise<void> {
    const { host, owner } = this;
    if (lines.join('\n') === this.lines.join('\n')) return;
    if (owner && this.path.startsWith(`${owner.home}/`) && !(await isFolder(host, owner.home)))
      throw new QctlError(`the home ${owner.home} does not exist`);
    const ids = { uid: owner?.uid, gid: owner?.gid };
    await makeFolders(host, path.dirname(this.path), { ...ids, mode: owner ? 0o700 : 0o755 });
    // Every user's ssh reads the system's file.
    await editConfig(host, this.path, this.lines, lines, { ...ids, mode: this.path === SYSTEM_FILE ? 0o644 : 0o600 });
  }
}
