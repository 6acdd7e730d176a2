// Controls other than tab and newline, invisible formatting such as bidirectional overrides, and lone surrogates.
const UNSAFE = /[^\P{Cc}\t\n]|[\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

/** Text that is safe for a terminal or a log. Tabs and newlines stay; each unsafe character becomes `_`. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(UNSAFE, '_');
}

/** The same on one line, so that the text cannot pose as a line of qctl's own. */
export function printableLine(text: string): string {
  return printable(text).replace(/[\t\n]+/g, ' ');
}
