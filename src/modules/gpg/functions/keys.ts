import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg } from '../../../engine/context/arg.ts';
import { commaList } from '../../../engine/context/comma-list.ts';
import { defineFunction, type FunctionDefinition } from '../../../engine/context/define-function.ts';
import { operand } from '../../../system/tool.ts';
import { Keyring, keyringArgs, keyserverArg } from '../keyring.ts';
import { describeKey, TRUST, TRUST_LEVELS } from '../keys.ts';
import { inputArgs, inputOf, passphraseOptions } from './input.ts';
import { deliver, refusal } from './output.ts';

const { user, gnupghome, keyring } = keyringArgs;
const { text, filename, output, use_passphrase, bare } = inputArgs;
const idArgs = { keyid: arg.string("The key's ID."), fingerprint: arg.string('Its fingerprint, in place of the ID.') };

function idOf({ keyid, fingerprint }: { keyid?: string; fingerprint?: string }): string {
  if (!keyid === !fingerprint) throw new QctlError('Exactly one of keyid or fingerprint is required');
  return keyid || fingerprint!;
}

/** Each key that gpg took in, and whether it brought anything new. */
const importsIn = (status: string): { fingerprint: string; isNew: boolean }[] =>
  Array.from(status.matchAll(/ IMPORT_OK (\d+) (\w+)/g), ([, reason, fingerprint = '']) => ({
    fingerprint,
    isNew: Number(reason) % 16 > 0,
  }));

const listing = (which: 'public' | 'secret'): FunctionDefinition =>
  defineFunction({
    effect: 'reads',
    summary: `The ${which} keys of a keyring.`,
    args: keyringArgs,
    run: async (args, context) => (await (await Keyring.open(context, args)).keys(which)).map(describeKey),
  });

export const list_keys = listing('public');
export const list_secret_keys = listing('secret');

const getting = (which?: 'secret'): FunctionDefinition =>
  defineFunction({
    effect: 'reads',
    summary: `What is known of one ${which ?? 'public'} key, or False.`,
    args: { ...idArgs, ...keyringArgs },
    async run(args, context) {
      const key = await (await Keyring.open(context, args)).find(args.fingerprint ?? idOf(args), which);
      return key ? describeKey(key) : false;
    },
  });

export const get_key = getting();
export const get_secret_key = getting('secret');

export const import_key = defineFunction({
  effect: 'changes',
  summary: 'Import keys from a text or a file.',
  args: { text, filename, ...keyringArgs, select: arg.strings('Import only the public keys with these IDs.') },
  async run(args, context) {
    const { status, said } = await (
      await Keyring.open(context, args)
    ).import(await inputOf(context, args), args.select);
    const imports = importsIn(status);
    if (imports.length === 0) return refusal(context, `Unable to import key.\n${said}`);
    const message = imports.some(({ isNew }) => isNew)
      ? 'Successfully imported key(s).'
      : 'Key(s) already exist in keychain.';
    return { res: true, message };
  },
});

export const receive_keys = defineFunction({
  effect: 'changes',
  summary: 'Import keys from a keyserver.',
  args: { keyserver: keyserverArg, keys: commaList('Their IDs.').required(), ...keyringArgs },
  async run(args, context) {
    const { ok, status, said } = await (await Keyring.open(context, args)).receive(args.keyserver, args.keys);
    const message = importsIn(status).map(
      ({ fingerprint, isNew }) => `Key ${fingerprint} ${isNew ? 'added to' : 'already exists in'} keychain`,
    );
    return ok && message.length > 0
      ? { res: true, message }
      : refusal(context, [...message, `GPG reported failure: ${said}`]);
  },
});

export const export_key = defineFunction({
  effect: 'changes',
  mayOnlyRead: true,
  summary: 'Export keys, in ASCII armour.',
  args: {
    keyids: commaList('Their IDs; all keys unless set.'),
    secret: arg.flag('Export the secret keys.'),
    ...{ user, gnupghome, use_passphrase, output, bare, keyring },
  },
  async run(args, context) {
    const keys = await Keyring.open(context, args);
    const unlock = await passphraseOptions(context, keys, args.secret && args.use_passphrase);
    const what = args.secret ? '--export-secret-keys' : '--export';
    const result = await keys.run([...unlock, '--armor', what, '--', ...(args.keyids ?? [])]);
    return deliver(context, { ...result, ok: result.ok && result.stdout.length > 0 }, args);
  },
});

export const trust_key = defineFunction({
  effect: 'changes',
  summary: "Set how far a key's owner is trusted.",
  args: { ...idArgs, trust_level: arg.choice(TRUST_LEVELS, 'The level.').required(), ...keyringArgs },
  async run(args, context) {
    const keys = await Keyring.open(context, args);
    const key = await keys.find(idOf(args));
    if (!key) return refusal(context, `Key ${idOf(args)} not in GPG keychain`);
    await keys.trust(key, args.trust_level);
    return {
      res: true,
      message: `Setting ownership trust to ${TRUST[args.trust_level].words}.`,
      fingerprint: key.fingerprint,
    };
  },
});

export const delete_key = defineFunction({
  effect: 'changes',
  summary: 'Delete a key.',
  args: {
    ...idArgs,
    delete_secret: arg.flag('Delete its secret key too.'),
    ...{
      user,
      gnupghome,
      use_passphrase: arg.value('Has no effect: gpg deletes a key without its passphrase.'),
      keyring,
    },
  },
  async run(args, context) {
    const keys = await Keyring.open(context, args);
    const [key, secret] = [await keys.find(idOf(args)), await keys.find(idOf(args), 'secret')];
    if (!key) return refusal(context, 'Key not available in keychain.');
    if (secret && !args.delete_secret)
      return refusal(context, 'Secret key exists, delete first or pass delete_secret=True.');
    await keys.delete(key, secret !== undefined);
    const gone = secret ? ['Secret', 'Public'] : ['Public'];
    return { res: true, message: gone.map((kind) => `${kind} key for ${key.fingerprint} deleted`).join('\n') };
  },
});

export const create_key = defineFunction({
  effect: 'changes',
  summary: 'Make a pair of keys.',
  args: {
    key_type: arg.string("The primary key's algorithm.").default('RSA'),
    key_length: arg.integer('Its length in bits.').default(3072),
    name_real: arg.string("The owner's name.").default('Autogenerated Key'),
    name_comment: arg.string('A comment after the name.').default('Generated by SaltStack'),
    name_email: arg.string("The owner's address."),
    subkey_type: arg.string('The algorithm of a subkey.'),
    subkey_length: arg.integer("The subkey's length in bits."),
    expire_date: arg.string('A date, or a span such as `2y`.'),
    use_passphrase,
    ...keyringArgs,
  },
  async run({ user, gnupghome, keyring, use_passphrase, ...parameters }, context) {
    const keys = await Keyring.open(context, { user, gnupghome, keyring });
    const lines = Object.entries(parameters).flatMap(([name, value]) =>
      value === undefined || value === '' ? [] : [`${name.replace('_', '-')}: ${operand(name, String(value))}`],
    );
    const script = [...lines, ...(use_passphrase ? [] : ['%no-protection']), '%commit\n'].join('\n');
    const { status, said } = await keys.change(
      [...(await passphraseOptions(context, keys, use_passphrase)), '--gen-key'],
      script,
    );
    const fingerprint = / KEY_CREATED \w (\w+)/.exec(status)?.[1];
    if (!fingerprint) return refusal(context, `Unable to generate GPG key pair.\n${said}`);
    return { res: true, fingerprint, message: 'GPG key pair successfully generated.' };
  },
});
