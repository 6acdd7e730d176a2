import { QctlError } from '../diagnostics/diagnostic.ts';

/** Python's `shlex.split`. */
export function shellSplit(text: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  let quote: string | undefined;
  for (let i = 0; i < text.length; i++) {
    const character = text[i]!;
    if (!quote && ' \t\r\n'.includes(character)) {
      if (word !== undefined) words.push(word);
      word = undefined;
      continue;
    }
    word ??= '';
    if (character === quote) quote = undefined;
    else if (!quote && `'"`.includes(character)) quote = character;
    else if (character !== '\\' || quote === "'") word += character;
    else {
      const escaped = text[++i];
      if (escaped === undefined) throw new QctlError(`No escaped character after the last backslash in: ${text}`);
      word += quote && escaped !== quote && escaped !== '\\' ? `\\${escaped}` : escaped;
    }
  }
  if (quote) throw new QctlError(`No closing quotation in: ${text}`);
  return word === undefined ? words : [...words, word];
}

/** Python's `shlex.quote`. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`;
}
