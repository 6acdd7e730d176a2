import type { Data } from '../../base/python/data.ts';
import { outputLines } from '../../system/tool.ts';

/** Salt's name for each level of trust in a key's owner: gpg's number and letter for it, and Salt's words. */
export const TRUST = {
  expired: { number: 1, letter: 'e', words: 'Expired' },
  unknown: { number: 2, letter: 'q', words: 'Unknown' },
  not_trusted: { number: 3, letter: 'n', words: 'Not Trusted' },
  marginally: { number: 4, letter: 'm', words: 'Marginally Trusted' },
  fully: { number: 5, letter: 'f', words: 'Fully Trusted' },
  ultimately: { number: 6, letter: 'u', words: 'Ultimately Trusted' },
};
export type TrustLevel = keyof typeof TRUST;
export const TRUST_LEVELS = Object.keys(TRUST) as TrustLevel[];

export interface GpgKey {
  readonly keyid: string;
  readonly fingerprint: string;
  readonly uids: readonly string[];
  readonly length: string;
  /** Seconds since the epoch, or 0. */
  readonly created: number;
  readonly expires: number;
  /** gpg's letters. */
  readonly validity: string;
  readonly ownerTrust: string;
}

/** Reads `--with-colons`. */
export function parseKeys(listing: string): GpgKey[] {
  const blocks = listing.split(/^(?=pub:|sec:)/m).filter((block) => /^(pub|sec):/.test(block));
  return blocks.map((block) => {
    const rows = outputLines(block).map((line) => line.split(':'));
    const [, validity = '', length = '', , keyid = '', created, expires, , ownerTrust = ''] = rows[0]!;
    const texts = (kind: string): string[] => rows.flatMap((row) => (row[0] === kind ? [row[9] ?? ''] : []));
    const uids = texts('uid').map((uid) =>
      uid.replace(/\\x(\w\w)/g, (_, hex: string) => Buffer.from(hex, 'hex').toString()),
    );
    const fingerprint = texts('fpr')[0] ?? '';
    return {
      keyid,
      fingerprint,
      uids,
      length,
      created: Number(created),
      expires: Number(expires),
      validity,
      ownerTrust,
    };
  });
}

export const bareId = (id: string): string => id.replace(/^0x|\s/gi, '').toUpperCase();

/** By its fingerprint, or its long or short ID. */
export const findKey = (keys: readonly GpgKey[], id: string): GpgKey | undefined =>
  keys.find(({ fingerprint, keyid }) => [fingerprint, keyid, keyid.slice(8)].includes(bareId(id)));

export const isExpired = ({ expires }: GpgKey): boolean => expires > 0 && expires * 1000 <= Date.now();

export function trustWords(letter: string): string {
  return letter === 'r'
    ? 'Revoked'
    : (Object.values(TRUST).find((level) => level.letter === letter) ?? TRUST.unknown).words;
}

const dayOf = (seconds: number): string | undefined =>
  seconds > 0 ? new Date(seconds * 1000).toISOString().slice(0, 10) : undefined;

/** As Salt's functions give a key. */
export function describeKey(key: GpgKey): Data {
  return {
    keyid: key.keyid,
    uids: key.uids,
    fingerprint: key.fingerprint,
    expires: dayOf(key.expires),
    expired: key.expires > 0 ? isExpired(key) : undefined,
    created: dayOf(key.created),
    keyLength: key.length,
    ownerTrust: trustWords(key.ownerTrust),
    trust: trustWords(key.validity),
  };
}
