import { encode } from '../../base/python/codecs.ts';
import { arg } from '../../engine/context/arg.ts';

export const encodingArgs = {
  encoding: arg.string('Write the text in this encoding, such as utf-16, latin-1 or cp1252.'),
  encoding_errors: arg
    .choice(
      ['strict', 'ignore', 'replace', 'xmlcharrefreplace', 'backslashreplace'],
      'What to do with a character that the encoding lacks.',
    )
    .default('strict'),
};

/** With no encoding, bytes that came into the text from a file that is not UTF-8 are written back as they were. */
export async function encodeAs(text: string, encoding: string | undefined, errors: string): Promise<Buffer> {
  return encode(text, encoding, encoding === undefined ? 'surrogateescape' : errors);
}
