import { isUtf8 } from 'node:buffer';
import { QctlError, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins } from '../../base/python/origin.ts';
import { decodeText, encodeText } from '../../base/python/text.ts';
import type { Value } from '../../base/python/value.ts';
import { CONFIG_DIR } from '../../base/settings/defaults.ts';
import type { Context } from '../context/context.ts';
import type { CommandExit, Host } from '../host/host.ts';

const MESSAGE = /(-----BEGIN PGP MESSAGE-----[^-]*(?:-(?!----)[^-]*)*-----END PGP MESSAGE-----)/;

/** Each qube's pillar holds the same messages, and a key may ask for a PIN or a touch each time. */
const decryptions = new WeakMap<Host, Map<string, Promise<CommandExit>>>();

async function decryptMessage(context: Context, message: string, location?: SourceLocation): Promise<string> {
  const { dom0, settings } = context;
  if (!dom0) {
    throw new QctlError("a qube's states cannot be decrypted, because the keys stay in dom0", {
      location,
      hint: 'Move the value to a pillar file that starts with #!yaml|gpg, and read it from the pillar.',
    });
  }
  const keys = settings.string('gpg_keydir') ?? `${settings.string('config_dir') ?? CONFIG_DIR}/gpgkeys`;
  // Away from the keys, as in CI, lint's host refuses to run gpg, which makes a note instead of an error.
  const host = (await dom0.host.stat(keys)) ? dom0.host : context.host;
  const known = decryptions.get(host) ?? new Map<string, Promise<CommandExit>>();
  const argv = ['gpg', '--homedir', keys, '--batch', '--no-tty', '--status-fd', '2', '--decrypt'];
  const decryption = known.get(keys + message) ?? host.run(argv, { stdin: message.replaceAll('\\n', '\n') });
  decryptions.set(host, known.set(keys + message, decryption));
  const { status, stdout, stderr } = await decryption;
  // A signature by an unknown key sets the status too.
  if (status === 0 || (stderr.includes('[GNUPG:] DECRYPTION_OKAY') && !stderr.includes('[GNUPG:] BADSIG'))) {
    context.secrets.add(isUtf8(stdout) ? stdout.toString() : stdout);
    return decodeText(stdout);
  }
  const said =
    stderr
      .toString()
      .match(/^gpg: .*/gm)
      ?.at(-1) ?? `gpg failed with status ${status}`;
  const diagnostic = {
    message: `a value could not be decrypted: ${said}`,
    location,
    hint: `Its secret key must be in ${keys}, or in the folder that the setting gpg_keydir names. Write the message below a '|', which keeps its lines.`,
  };
  if (settings.get('gpg_decrypt_must_succeed') !== false) throw new QctlError(diagnostic.message, diagnostic);
  context.emit({ type: 'warning', diagnostic });
  return message;
}

/** Puts its plain text, which is a secret from then on, in the place of each OpenPGP message in the text. */
export async function decryptText(context: Context, text: string, location?: SourceLocation): Promise<string> {
  const parts = text.split(MESSAGE);
  if (parts.length === 1) return text;
  for (let at = 1; at < parts.length; at += 2) parts[at] = await decryptMessage(context, parts[at]!, location);
  return parts.join('').replace(/(?<!\n)\n+$/, '');
}

/** Salt's `gpg` renderer: `decryptText` at any depth. Lists and dicts are changed in place. */
export async function decrypt(context: Context, value: Value, location?: SourceLocation): Promise<Value> {
  if (value instanceof PyDict) {
    for (const [key, item] of value) value.set(key, await decrypt(context, item, value.originOf(key) ?? location));
  } else if (Array.isArray(value)) {
    for (const [at, item] of value.entries())
      value[at] = await decrypt(context, item, itemOrigins.get(value)?.[at] ?? location);
  } else if (typeof value === 'string' && MESSAGE.test(value)) {
    const bytes = encodeText(await decryptText(context, value, location));
    return isUtf8(bytes) ? bytes.toString() : bytes;
  }
  return value;
}
