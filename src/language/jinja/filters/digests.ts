import type * as Crypto from 'node:crypto';
import { digest } from '../../../base/python/hashlib.ts';
import { checkTextLength } from '../../../base/python/limits.ts';
import { anything, integer, optional, plain, takes, text, type Table } from '../../../base/python/signature.ts';
import type { Value } from '../../../base/python/value.ts';
import { bytesOf } from './conversions.ts';
import type { WaitingFilter } from './index.ts';

/** The namespace of Salt's `uuid` filter. */
const SALT_UUID = '91633ebf1c865e33935a28061f4b480e';

const crypto = (): Promise<typeof Crypto> => import('node:crypto');

function hexDigest(algorithm: string): WaitingFilter {
  return plain(async (value) => (await digest(algorithm, bytesOf(value))).toString('hex'));
}

async function hmac(message: Value, secret: Value): Promise<Buffer> {
  return (await crypto()).createHmac('sha256', bytesOf(secret)).update(bytesOf(message)).digest();
}

const uuid: WaitingFilter = plain(async (value) => {
  const bytes = await digest('sha1', Buffer.concat([Buffer.from(SALT_UUID, 'hex'), bytesOf(value)]));
  bytes[6] = (bytes[6]! & 0x0f) | 0x50;
  bytes[8] = (bytes[8]! & 0x3f) | 0x80;
  return bytes.toString('hex', 0, 16).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
});

const randomHash: WaitingFilter = takes({ hash_type: optional(text) }, async (size, args) => {
  const number = (await crypto()).randomInt(Math.min(Math.max(0, integer(size)) + 1, 2 ** 48 - 1));
  return (await digest(args.hash_type ?? 'md5', bytesOf(String(number)))).toString('hex');
});

/** These wait only for `node:crypto`, which is too slow to load for every run. */
export const DIGEST_FILTERS: Table<WaitingFilter> = {
  hmac: takes(
    { shared_secret: anything, challenge_hmac: anything },
    async (value, args) =>
      (await hmac(value, args.shared_secret)).toString('base64') === bytesOf(args.challenge_hmac).toString(),
  ),
  hmac_compute: takes({ shared_secret: anything }, async (value, args) =>
    (await hmac(value, args.shared_secret)).toString('hex'),
  ),
  md5: hexDigest('md5'),
  rand_str: randomHash,
  random_hash: randomHash,
  random_str: plain(async (value) => {
    const size = Math.max(0, integer(value));
    checkTextLength(size);
    return (await crypto()).randomBytes(size).toString('base64').slice(0, size);
  }),
  sha1: hexDigest('sha1'),
  sha256: hexDigest('sha256'),
  sha512: hexDigest('sha512'),
  uuid,
};
