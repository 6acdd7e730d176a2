import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { str } from '../../../base/python/repr.ts';
import { encodeText } from '../../../base/python/text.ts';
import { arg } from '../../../engine/context/arg.ts';
import type { Context } from '../../../engine/context/context.ts';
import type { Keyring } from '../keyring.ts';

export const inputArgs = {
  text: arg.string('The data itself.'),
  filename: arg.string('A file on the target that holds the data.'),
  output: arg.string('Write the result to this file.'),
  use_passphrase: arg.flag("Unlock the secret key with the pillar's `gpg_passphrase`."),
  bare: arg.flag('Give the result alone, or False.'),
};

export async function inputOf(
  { host }: Context,
  { text, filename }: { text?: string; filename?: string },
): Promise<Buffer> {
  if (text && filename) throw new QctlError('filename and text are mutually exclusive.');
  if (!text && !filename) throw new QctlError('filename or text must be passed.');
  return filename ? host.read(filename) : encodeText(text!);
}

export async function passphraseOptions({ pillar }: Context, keyring: Keyring, wanted: boolean): Promise<string[]> {
  if (!wanted) return [];
  const passphrase = pillar.get('gpg_passphrase');
  if (!passphrase) throw new QctlError('gpg_passphrase not available in pillar.');
  return ['--pinentry-mode', 'loopback', '--passphrase-file', await keyring.privateFile(encodeText(str(passphrase)))];
}
