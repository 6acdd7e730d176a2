// Controls other than tab and newline, invisible formatting such as bidirectional overrides, and lone surrogates.
const UNSAFE = /[^\P{Cc}\t\n]|[\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const UNSAFE_IN_DATA = new RegExp(`(?!\\r\\n)(?:${UNSAFE.source})`, UNSAFE.flags);

// The usual case, in which those patterns need not even be compiled.
const isPlain = (text: string): boolean => !/[^\t\n -~]/.test(text);

/** Text that is safe for a terminal or a log. Tabs and newlines stay; each unsafe character becomes `_`. */
export function printable(text: string): string {
  return isPlain(text) ? text : text.replaceAll('\r\n', '\n').replace(UNSAFE, '_');
}

/** The same with each CRLF kept, for data. No terminal is harmed by one, and a diff of line endings needs them. */
export function printableData(text: string): string {
  return isPlain(text) ? text : text.replace(UNSAFE_IN_DATA, '_');
}

/** As `printable`, on one line, so that the text cannot pose as a line of qctl's own. */
export function printableLine(text: string): string {
  return printable(text).replace(/[\t\n]+/g, ' ');
}

/** JSON that is as safe to print, and still holds the same data. */
export function escapedForJson(json: string): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return isPlain(json) ? json : json.replace(UNSAFE, (character) => character.split('').map(escape).join(''));
}
