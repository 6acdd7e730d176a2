import path from 'node:path';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg, type ArgValues } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import type { User } from '../../../engine/host/host.ts';
import { openUnhashed } from '../../../system/sources.ts';

export const keyArgs = {
  user: arg.string('The user that the key logs in as.').required(),
  enc: arg.string('The type of the key, where `name` is the bare key.').default('ssh-rsa'),
  comment: arg.string('The comment after the key.').default(''),
  options: arg.strings('Options to write before the key, such as `no-pty`.'),
  source: arg.string('A file of public keys to use in place of `name`.'),
  config: arg
    .string("The file of authorized keys, from the user's home. `%u` is the user and `%h` the home.")
    .default('.ssh/authorized_keys'),
  fingerprint_hash_type: arg.string('Has no effect: keys are compared whole.'),
};
type KeyArgs = ArgValues<typeof keyArgs> & { readonly name: string };

/** One line of an authorized_keys file. */
export interface Key {
  readonly options: string;
  readonly type: string;
  readonly blob: string;
  readonly comment: string;
}

const KEY_LINE = /^(?:((?:[^\s"]|"(?:\\.|[^"\\])*")+)\s+)??((?:sk-|ssh-|ecdsa-|rsa-sha2-)\S+)\s+(\S+)\s*(.*)$/;

const SHORT_TYPES = [
  [/^(r|rsa)$/, 'ssh-rsa'],
  [/^(d|dsa|dss)$/, 'ssh-dss'],
  [/^(e|ecdsa)$/, 'ecdsa-sha2-nistp256'],
  [/^ed25519$/, 'ssh-ed25519'],
] as const;

export function parseKey(line: string): Key | undefined {
  const [, options = '', type, blob = '', comment = ''] = KEY_LINE.exec(line.trim()) ?? [];
  return type && !line.trimStart().startsWith('#') ? { options, type, blob, comment } : undefined;
}

export function formatKey({ options, type, blob, comment }: Key): string {
  return [options, type, blob, comment].filter(Boolean).join(' ');
}

function keyOfName({ name, enc, comment }: KeyArgs): Key {
  const type = SHORT_TYPES.find(([short]) => short.test(enc))?.[1] ?? enc;
  const key = parseKey(name) ?? parseKey(`${type} ${name}`);
  if (!key) throw new QctlError(`'${enc}' is not a type of SSH key, or name is not one key on one line`);
  return { ...key, comment: key.comment || comment };
}

async function keysOfSource(context: Context, source: string): Promise<Key[]> {
  const text = Buffer.from(await (await openUnhashed(context, source)).bytes()).toString();
  const keys = text.split('\n').flatMap((line) => parseKey(line) ?? []);
  if (keys.length === 0) throw new QctlError(`${source} holds no public SSH key`);
  return keys;
}

/** The keys that a state names. Options that are written with a key win over the argument. */
export async function namedKeys(context: Context, given: KeyArgs): Promise<Key[]> {
  const keys = given.source ? await keysOfSource(context, given.source) : [keyOfName(given)];
  return keys.map((bare) => {
    const key = { ...bare, options: bare.options || (given.options?.join(',') ?? '') };
    const valid = /^[A-Za-z\d+/]+={0,2}$/.test(key.blob) && parseKey(formatKey(key))?.blob === key.blob;
    if (!valid) throw new QctlError('Invalid public ssh key, most likely has spaces or invalid syntax');
    return { ...key, comment: key.comment.trim() };
  });
}

export function keyFile(user: User, config: string): string {
  const tokens: Readonly<Record<string, string>> = { '%%': '%', '%u': user.name, '%h': user.home };
  const expanded = config.replace(/%.?/g, (token) => {
    if (tokens[token] === undefined) throw new QctlError(`config has the unknown token '${token}'`);
    return tokens[token];
  });
  return path.resolve(user.home, expanded);
}
