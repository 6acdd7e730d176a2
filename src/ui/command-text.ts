import { printableLine } from '../base/diagnostics/printable.ts';

const PLAIN_WORD = /^[\w@%+=:,./-]+$/;

/** A command as it can be pasted into a shell. */
export const commandText = (words: readonly string[]): string =>
  printableLine(
    ['qctl', ...words.map((word) => (PLAIN_WORD.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))].join(' '),
  );
