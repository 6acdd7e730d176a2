import path from 'node:path';
import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../base/python/compare.ts';
import { arg, type Arg, type ArgValues } from '../../engine/context/arg.ts';
import type { Host } from '../../engine/host/host.ts';
import { outputLines, runTool } from '../tool.ts';
import { absolutePath } from './paths.ts';
import { hostPayload, type Payload } from './payload.ts';

/** True for a signature within the file, or else the address of a detached one. */
const signatureArg = (doc: string): Arg<string | boolean | undefined> =>
  arg.custom('True, or an address', doc, (value) =>
    !truthy(value) ? false : value === true || typeof value === 'string' ? value : undefined,
  );

const forSignature = <T>(declared: Arg<T>): Arg<T> => declared.needs('signature', 'source_hash_sig');

export const signatureArgs = {
  signature: signatureArg(
    'Require an OpenPGP signature of the new contents: True for an inline one, or a detached one.',
  ),
  source_hash_sig: signatureArg('Likewise for the file of hashes that `source_hash` names.'),
  signed_by_any: forSignature(arg.strings('Fingerprints, of which one must have signed.')),
  signed_by_all: forSignature(arg.strings('Fingerprints, all of which must have signed.')),
  keyring: forSignature(arg.string('Take the keys from this binary keyring on the target, and from no other.')),
  gnupghome: forSignature(arg.string("The GnuPG home on the target. It is $GNUPGHOME or root's unless set.")),
  sig_backend: arg.unsupported('Only gpg verifies signatures.', 'gpg'),
};

export type SignatureRequest = Partial<ArgValues<typeof signatureArgs>>;

/** gpg, the key or the signature is missing, which an earlier state may mend. */
export class MissingKeyError extends QctlError {}

const IMPORT_HINT = 'Install gpg and import the key on the target first, or name a keyring that holds it.';

async function keyOptions(host: Host, { keyring, gnupghome }: SignatureRequest, scratch: string): Promise<string[]> {
  const home = await absolutePath(host, gnupghome || host.facts.environment.GNUPGHOME || '~/.gnupg');
  const keys = keyring
    ? await absolutePath(host, keyring.startsWith('~') ? keyring : path.resolve(home, keyring))
    : home;
  // gpg would make what is missing.
  if (!(await host.stat(keys, { follow: true })))
    throw new MissingKeyError(`There are no keys to verify with: ${keys} does not exist`, { hint: IMPORT_HINT });
  // In a home that uses keyboxd, gpg disregards --keyring and takes every key of that home.
  return keyring ? ['--homedir', scratch, '--no-default-keyring', '--keyring', keys] : ['--homedir', home];
}

/** The fingerprints, of primary keys and subkeys, behind each signature that is good, unexpired and unrevoked. */
function goodSigners(status: string): string[] {
  return status.split(/^\[GNUPG:\] NEWSIG\b/m).flatMap((report) => {
    if (!/^\[GNUPG:\] GOODSIG /m.test(report) || /^\[GNUPG:\] TRUST_NEVER/m.test(report)) return [];
    const fields = /^\[GNUPG:\] VALIDSIG (.*)/m.exec(report)?.[1]?.split(' ');
    return fields ? [fields[0]!, fields.at(-1)!] : [];
  });
}

/** Why gpg's status lines do not show a signature as asked, if they do not. */
export function shortcoming(
  status: string,
  { signed_by_any = [], signed_by_all = [] }: SignatureRequest,
): string | undefined {
  const signers = goodSigners(status);
  const signed = (fingerprint: string): boolean => signers.includes(fingerprint.replace(/^0x|\s/g, '').toUpperCase());
  if (/^\[GNUPG:\] (BADSIG|ERROR proc_pkt)/m.test(status)) return 'it does not match the contents';
  if (signers.length === 0) return 'there is no good signature by a known key';
  if (signed_by_any.length > 0 && !signed_by_any.some(signed)) return 'no key of signed_by_any has signed';
  const absent = signed_by_all.find((fingerprint) => !signed(fingerprint));
  return absent && `${absent} of signed_by_all has not signed`;
}

/**
 * Throws unless the target's gpg finds the file signed as asked. It gives what was signed, which for an inline
 * signature is less than the file.
 */
export async function verifySignature(
  host: Host,
  request: SignatureRequest,
  { name, file, detached }: { name: string; file: Payload; detached?: Payload },
): Promise<Payload> {
  if (!(await host.which('gpg')))
    throw new MissingKeyError(`gpg is needed to verify the signature of ${name}`, { hint: IMPORT_HINT });
  const scratch = await host.temporaryFolder({ onDisk: true, forState: true });
  const signedText = path.join(scratch, 'signed');
  const { stdout: status, stderr } = await runTool(host, [
    ...['gpg', '--batch', '--no-tty', '--status-fd', '1', '--no-auto-key-retrieve', '--no-auto-key-import'],
    ...(await keyOptions(host, request, scratch)),
    ...(detached ? ['--verify', '--', await detached.onHost()] : ['--output', signedText, '--verify', '--']),
    await file.onHost(),
  ]);
  const why = shortcoming(status, request);
  if (!why) return detached ? file : hostPayload(host, () => Promise.resolve(signedText));
  const message = [`The signature of ${name} could not be verified: ${why}`, ...outputLines(stderr).slice(-8)];
  if (/^\[GNUPG:\] NO_PUBKEY /m.test(status)) throw new MissingKeyError(message.join('\n'), { hint: IMPORT_HINT });
  throw new QctlError(message.join('\n'));
}

/** gpg passes over text before and after the armour, so anyone could have put it there. */
export async function refuseUnsignedText(host: Host, name: string, file: Payload): Promise<void> {
  const [first = 0] = await host.read(await file.onHost(), { offset: 0, length: 1 });
  const isBinary = first >= 0x80 && first !== 0xef;
  if (isBinary) return;
  const text = (await file.bytes()).toString().trim();
  const end = /^-----END PGP [A-Z]+-----/m.exec(text);
  if (/^-----BEGIN PGP (SIGNED )?MESSAGE-----\r?\n/.test(text) && end && end.index + end[0].length === text.length)
    return;
  throw new QctlError(`${name} holds text that its inline signature does not cover`);
}
