import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../../base/python/compare.ts';
import { str } from '../../../base/python/repr.ts';
import { arg } from '../../../engine/context/arg.ts';
import { commaList } from '../../../engine/context/comma-list.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';
import { shortcoming } from '../../../system/files/signature.ts';
import { flags } from '../../../system/tool.ts';
import { Keyring, keyringArgs } from '../keyring.ts';
import { inputArgs, inputOf, passphraseOptions } from './input.ts';
import { deliver, refusal } from './output.ts';

const { user, gnupghome, keyring } = keyringArgs;
const { text, filename, output, use_passphrase, bare } = inputArgs;

const TRUST_MODELS = ['pgp', 'classic', 'tofu', 'tofu+pgp', 'direct', 'always', 'auto'] as const;
const VALIDITY: Readonly<Record<string, string>> = { MARGINAL: 'Marginal', FULLY: 'Fully', ULTIMATE: 'Ultimate' };

export const verify = defineFunction({
  effect: 'reads',
  summary: 'Check the signature of a text or a file. `res` says whether it is good.',
  args: {
    ...{ text, user, filename, gnupghome },
    signature: arg.string('A file on the target with a detached signature.'),
    trustmodel: arg.choice(TRUST_MODELS, "gpg's trust model."),
    signed_by_any: arg.strings('Fingerprints, of which one must have signed.'),
    signed_by_all: arg.strings('Fingerprints, all of which must have signed.'),
    keyring,
  },
  async run(args, context) {
    const { signature, signed_by_any, signed_by_all } = args;
    const keys = await Keyring.open(context, args);
    const options = ['--no-auto-key-retrieve', '--no-auto-key-import', ...flags({ '--trust-model': args.trustmodel })];
    const detached = signature ? [await keys.privateFile(await context.host.read(signature))] : [];
    // A file is left to gpg to read, since it may be large.
    const [file, stdin] = args.filename && !args.text ? [args.filename] : ['-', await inputOf(context, args)];
    const { status } = await keys.run([...options, '--verify', '--', ...detached, file], stdin);
    const why = shortcoming(status, { signed_by_any, signed_by_all });
    if (why) return refusal(context, `The signature could not be verified: ${why}`);
    const [, key_id, username] = / GOODSIG (\w+) (.*)/.exec(status) ?? [];
    const trust_level = VALIDITY[/ TRUST_([A-Z]+)/.exec(status)?.[1] ?? ''] ?? 'Undefined';
    return { res: true, username, key_id, trust_level, message: 'The signature is verified.' };
  },
});

export const sign = defineFunction({
  effect: 'changes',
  mayOnlyRead: true,
  summary: 'A text or a file with an inline signature.',
  args: {
    user,
    keyid: arg.string('The key to sign with.'),
    text,
    filename,
    output,
    use_passphrase,
    gnupghome,
    keyring,
  },
  async run(args, context) {
    const keys = await Keyring.open(context, args);
    const options = [
      ...(await passphraseOptions(context, keys, args.use_passphrase)),
      ...flags({ '--local-user': args.keyid }),
    ];
    const result = await keys.run([...options, '--clearsign'], await inputOf(context, args));
    if (!result.ok) throw new QctlError(result.said);
    return deliver(context, result, { output: args.output, bare: true });
  },
});

export const encrypt = defineFunction({
  effect: 'changes',
  mayOnlyRead: true,
  summary: 'Encrypt a text or a file, in ASCII armour.',
  args: {
    user,
    recipients: commaList('The IDs or addresses of their keys.').required(),
    ...{ text, filename, output },
    sign: arg.value('Sign it too: True, or the key to sign with.'),
    use_passphrase,
    always_trust: arg.flag('Accept keys that nobody has vouched for.'),
    ...{ gnupghome, bare, keyring },
  },
  async run(args, context) {
    const keys = await Keyring.open(context, args);
    const signs = truthy(args.sign);
    const signer = signs && args.sign !== true && str(args.sign!);
    const options = [
      ...(await passphraseOptions(context, keys, signs && args.use_passphrase)),
      ...flags({ '--sign': signs, '--local-user': signer, '--trust-model': args.always_trust && 'always' }),
      ...args.recipients.flatMap((recipient) => ['--recipient', recipient]),
    ];
    const result = await keys.run(
      [...options, '--auto-key-locate', 'clear,local', '--armor', '--encrypt'],
      await inputOf(context, args),
    );
    return deliver(context, result, args);
  },
});

export const decrypt = defineFunction({
  effect: 'changes',
  mayOnlyRead: true,
  summary: "Decrypt a text or a file with the target's own keys. In a template or a state, the result is a secret.",
  args: { user, text, filename, output, use_passphrase, gnupghome, bare, keyring },
  async run(args, context) {
    const keys = await Keyring.open(context, args);
    const unlock = await passphraseOptions(context, keys, args.use_passphrase);
    const result = await keys.run([...unlock, '--decrypt'], await inputOf(context, args));
    // A signature by an unknown key sets the status too.
    const ok = result.ok || (result.status.includes(' DECRYPTION_OKAY') && !result.status.includes(' BADSIG'));
    return deliver(context, { ...result, ok }, { ...args, secret: true });
  },
});
