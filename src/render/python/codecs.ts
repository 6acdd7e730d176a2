import { QctlError } from '../../diagnostics/diagnostic.ts';
import { escapeCharacter, repr } from './repr.ts';
import { decodeText, encodeText } from './text.ts';

/** Each encoding, with the characters that it cannot hold. */
function codec(name: string): { encoding: BufferEncoding; foreign: RegExp } {
  const bare = name.toLowerCase().replace(/[-_ ]/g, '');
  if (bare === 'utf8') return { encoding: 'utf8', foreign: /\p{Cs}/gu };
  if (bare === 'utf16le') return { encoding: 'utf16le', foreign: /\p{Cs}/gu };
  if (bare === 'ascii' || bare === 'usascii') return { encoding: 'latin1', foreign: /\P{ASCII}/gu };
  if (bare === 'latin1' || bare === 'iso88591') return { encoding: 'latin1', foreign: /[\u0100-\u{10ffff}]/gu };
  throw new QctlError(`unknown encoding: ${name}`, { hint: 'Use utf-8, utf-16-le, ascii or latin-1.' });
}

/** Python's `str.encode`. */
export function encode(text: string, name = 'utf-8', errors = 'strict'): Uint8Array {
  const { encoding, foreign } = codec(name);
  if (errors === 'surrogateescape' && encoding === 'utf8') return encodeText(text);
  const fitted = text.replace(foreign, (character) => {
    if (errors === 'ignore' || errors === 'replace') return errors === 'ignore' ? '' : '?';
    if (errors === 'backslashreplace') return escapeCharacter(character);
    if (errors === 'xmlcharrefreplace') return `&#${character.codePointAt(0)};`;
    throw new QctlError(`${name} cannot encode the character ${repr(character)}`);
  });
  return Buffer.from(fitted, encoding);
}

/** Python's `bytes.decode`. */
export function decode(bytes: Uint8Array, name = 'utf-8', errors = 'strict'): string {
  const { encoding, foreign } = codec(name);
  const text = encoding === 'utf8' ? decodeText(bytes) : Buffer.from(bytes).toString(encoding);
  if (errors === 'surrogateescape') return text;
  return text.replace(foreign, () => {
    if (errors === 'ignore' || errors === 'replace') return errors === 'ignore' ? '' : '\ufffd';
    throw new QctlError(`the bytes are not valid ${name}`);
  });
}
