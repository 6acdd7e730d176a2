import { isUtf8 } from 'node:buffer';

/** What Python's `str.isspace` accepts, for use inside a character class. */
export const SPACES = '\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000';

const ESCAPED_BYTE = /([\udc80-\udcff])/u;

/** UTF-8 with Python's `surrogateescape`: `encodeText` gives back the very same bytes, valid or not. */
export function decodeText(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (isUtf8(buffer)) return buffer.toString();
  let [text, start] = ['', 0];
  for (let at = 0; at < buffer.length;) {
    const lead = buffer[at]!;
    const length = lead < 0xc0 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    if (lead < 0x80 || (lead >= 0xc2 && isUtf8(buffer.subarray(at, at + length)))) at += length;
    else {
      text += buffer.toString('utf8', start, at) + String.fromCharCode(0xdc00 + lead);
      start = ++at;
    }
  }
  return text + buffer.toString('utf8', start);
}

export function encodeText(text: string): Buffer {
  if (!ESCAPED_BYTE.test(text)) return Buffer.from(text);
  const parts = text.split(ESCAPED_BYTE);
  return Buffer.concat(parts.map((part, i) => (i % 2 ? Buffer.of(part.charCodeAt(0) - 0xdc00) : Buffer.from(part))));
}

/** A string that is indexed as Python does it, by code point. */
export function codePoints(text: string): string | string[] {
  return /[\ud800-\udbff]/.test(text) ? [...text] : text;
}

/** Python's order of strings: by code point, where JavaScript's is by UTF-16 unit. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0;
  let at = 0;
  while (a.charCodeAt(at) === b.charCodeAt(at)) at++;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
