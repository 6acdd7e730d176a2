import { arg } from '../../context/arg.ts';
import { QctlError } from '../../diagnostics/diagnostic.ts';
import { escapeCharacter } from '../../render/python/repr.ts';
import { encodeText } from '../../render/python/text.ts';

export const encodingArgs = {
  encoding: arg.string('Write the text in this encoding: UTF-8, UTF-16, UTF-32, or a single-byte one such as latin-1.'),
  encoding_errors: arg
    .choice(
      ['strict', 'ignore', 'replace', 'xmlcharrefreplace', 'backslashreplace'],
      'What to do with a character that the encoding lacks.',
    )
    .default('strict'),
};

function utf32(text: string): Buffer {
  return Buffer.from(Uint32Array.from(text, (character) => character.codePointAt(0) ?? 0).buffer);
}

const UNICODE: Readonly<Record<string, (text: string) => Buffer>> = {
  utf8: (text) => encodeText(text),
  utf8sig: (text) => encodeText(`\uFEFF${text}`),
  utf16: (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  utf16le: (text) => Buffer.from(text, 'utf16le'),
  utf16be: (text) => Buffer.from(text, 'utf16le').swap16(),
  utf32: (text) => utf32(`\uFEFF${text}`),
  utf32le: utf32,
  utf32be: (text) => utf32(text).swap32(),
};

/** The characters of a single-byte encoding, in the order of their bytes. */
function alphabetOf(encoding: string, key: string): string {
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  if (key === 'ascii' || key === 'usascii') return bytes.toString('latin1', 0, 128);
  if (key === 'latin1' || key === 'iso88591') return bytes.toString('latin1');
  if (/^(iso8859(1[03-6]|[2-9])|(cp|windows)125[0-8]|koi8[ru]|latin[2-6]|cp866)$/.test(key)) {
    // As a stream, because some releases of Node otherwise read windows-1252 as Latin-1.
    return new TextDecoder(key.replace('windows', 'cp').replace('koi8', 'koi8-')).decode(bytes, { stream: true });
  }
  throw new QctlError(`the encoding '${encoding}' is not supported by qctl`, {
    hint: 'Keep the encoded file in the tree, and give it as the source.',
  });
}

function standIn(character: string, encoding: string, errors: string): string {
  if (errors === 'ignore') return '';
  if (errors === 'replace') return '?';
  if (errors === 'xmlcharrefreplace') return `&#${character.codePointAt(0)};`;
  if (errors === 'backslashreplace') return escapeCharacter(character);
  throw new QctlError(`'${character}' cannot be written in ${encoding}`, {
    hint: 'Choose another encoding, or set encoding_errors.',
  });
}

/** Python's `text.encode(encoding, errors)`. */
export function encodeAs(text: string, encoding = 'utf-8', errors = 'strict'): Buffer {
  const key = encoding.toLowerCase().replace(/[-_ ]/g, '');
  if (Object.hasOwn(UNICODE, key)) return UNICODE[key]!(text);
  const alphabet = alphabetOf(encoding, key);
  const fitted = text.replace(/[^\0-~]/gu, (one) => (alphabet.includes(one) ? one : standIn(one, encoding, errors)));
  return Buffer.from(Array.from(fitted, (character) => alphabet.indexOf(character)));
}
