// Controls other than tab and newline, invisible formatting such as bidirectional overrides, and lone surrogates.
// The two zero-width joiners are part of Persian and of emoji.
const UNSAFE = String.raw`[^\P{Cc}\t\n]|[^\P{Cf}\u200c\u200d]|[\p{Cs}\p{Zl}\p{Zp}]`;
const unsafe = (): RegExp => new RegExp(UNSAFE, 'gu');
const unsafeInData = (): RegExp => new RegExp(`(?!\\r\\n)(?:${UNSAFE})`, 'gu');

const isPlain = (text: string): boolean => !/[^\t\n -~]/.test(text);

/** Text that is safe for a terminal or a log. Tabs and newlines stay; each unsafe character becomes `_`. */
export function printable(text: string): string {
  return isPlain(text) ? text : text.replaceAll('\r\n', '\n').replace(unsafe(), '_');
}

/** The same with each CRLF kept, for data. No terminal is harmed by one, and a diff of line endings needs them. */
export function printableData(text: string): string {
  return isPlain(text) ? text : text.replace(unsafeInData(), '_');
}

/** As `printable`, on one line, so that the text cannot pose as a line of qctl's own. */
export function printableLine(text: string): string {
  return printable(text).replace(/[\t\n]+/g, ' ');
}

/** JSON that is as safe to print, and still holds the same data. */
export function escapedForJson(json: string): string {
  const escape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return isPlain(json) ? json : json.replace(unsafe(), (character) => character.split('').map(escape).join(''));
}
