import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { HashAlgorithm } from '../../engine/host/host.ts';
import type { PayloadDigest } from './payload.ts';

export const HASH_ALGORITHMS = ['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512'] as const;
const HEX_LENGTHS: Readonly<Record<HashAlgorithm, number>> = {
  md5: 32,
  sha1: 40,
  sha224: 56,
  sha256: 64,
  sha384: 96,
  sha512: 128,
};

function digestOf(hex: string): PayloadDigest | undefined {
  const algorithm = HASH_ALGORITHMS.find((name) => HEX_LENGTHS[name] === hex.length);
  return algorithm && /^[\da-f]+$/i.test(hex) ? { algorithm, hex: hex.toLowerCase() } : undefined;
}

/** Reads `sha256=HEX`, or a bare hash whose length tells its kind. */
export function parseDigest(text: string): PayloadDigest {
  const [hex = '', named] = text.split('=', 2).reverse();
  const digest = digestOf(hex.trim());
  if (!digest) {
    throw new QctlError(`Source hash ${text} format is invalid`, {
      hint: `Give a hash (${HASH_ALGORITHMS.join(', ')}), TYPE=HASH, or the path or URL of a file of hashes.`,
    });
  }
  if (named !== undefined && named.trim() !== digest.algorithm) {
    throw new QctlError(`Invalid length (${digest.hex.length}) for hash type '${named.trim()}'`, {
      hint: `A hash of this length is ${digest.algorithm}.`,
    });
  }
  return digest;
}

/** Whether a line of a file of hashes is about `name`: `HASH  name`, `name HASH` or BSD's `TYPE (name) = HASH`. */
function isAbout(line: string, name: string): boolean {
  if (line.endsWith(name)) return /[\s\\/*]/.test(line.at(-name.length - 1) ?? '');
  return (line.startsWith(name) && /\s/.test(line[name.length] ?? '')) || line.includes(`(${name})`);
}

/** The hash listed for the first of `names` that has one, or else the first hash of all. */
export function findDigest(listing: string, names: readonly (string | undefined)[]): PayloadDigest | undefined {
  const entries = listing.split('\n').flatMap((line) => {
    const digest = digestOf(/(?<![a-z\d])[a-f\d]{32,128}(?![a-z\d])/i.exec(line)?.[0] ?? '');
    return digest ? [{ line: line.trim(), digest }] : [];
  });
  for (const name of names.flatMap((given) => (given ? [given, path.basename(given)] : []))) {
    const entry = entries.find(({ line }) => isAbout(line, name));
    if (entry) return entry.digest;
  }
  return entries[0]?.digest;
}
