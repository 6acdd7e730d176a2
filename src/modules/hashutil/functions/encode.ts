import { digest as digestOf } from '../../../base/python/hashlib.ts';
import { decodeText, encodeText } from '../../../base/python/text.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction, type FunctionDefinition } from '../../../engine/context/define-function.ts';
import { HASH_ALGORITHMS } from '../../../system/files/source-hash.ts';

const args = { instr: arg.string('The text.').required() };
const checksum = arg.choice(HASH_ALGORITHMS, 'The kind of digest.').default('md5');

const hexDigest = async (kind: string, text: string): Promise<string> =>
  (await digestOf(kind, Buffer.from(encodeText(text)))).toString('hex');
const base64 = (text: string): string => Buffer.from(encodeText(text)).toString('base64');

const digestFunction = (kind: string): FunctionDefinition<typeof args> =>
  defineFunction({
    effect: 'reads',
    summary: `The ${kind} digest of a text.`,
    args,
    run: ({ instr }) => hexDigest(kind, instr),
  });

export const md5_digest = digestFunction('md5');
export const sha256_digest = digestFunction('sha256');
export const sha512_digest = digestFunction('sha512');

export const digest = defineFunction({
  effect: 'reads',
  summary: 'The digest of a text.',
  args: { ...args, checksum },
  run: ({ instr, checksum }) => hexDigest(checksum, instr),
});

export const digest_file = defineFunction({
  effect: 'reads',
  summary: 'The digest of a file on the target.',
  args: { infile: arg.string('The path.').required(), checksum },
  run: ({ infile, checksum }, { host }) => host.hash(infile, checksum),
});

export const base64_b64encode = defineFunction({
  effect: 'reads',
  summary: 'A text in base64, on one line.',
  args,
  run: ({ instr }) => base64(instr),
});

export const base64_encodestring = defineFunction({
  effect: 'reads',
  summary: 'A text in base64, in lines of 76 characters.',
  args,
  run: ({ instr }) => base64(instr).replace(/.{1,76}/g, '$&\n'),
});

export const base64_b64decode = defineFunction({
  effect: 'reads',
  summary: 'The text that base64 stands for.',
  args,
  run: ({ instr }) => decodeText(Buffer.from(instr, 'base64')),
});

export const base64_decodestring = base64_b64decode;
