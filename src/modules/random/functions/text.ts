import { randomInt } from 'node:crypto';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { arg } from '../../../engine/context/arg.ts';
import { defineFunction } from '../../../engine/context/define-function.ts';

/** Far longer than any password or key. */
export const MAX_RANDOM_LENGTH = 65_536;

const CLASSES = {
  lowercase: /[a-z]/,
  uppercase: /[A-Z]/,
  digits: /\d/,
  punctuation: /[!-/:-@[-`{-~]/,
  whitespace: /\s/,
  printable: /[ -~\s]/,
};

function charactersOf(wanted: Readonly<Record<keyof typeof CLASSES, boolean>>): string[] {
  const patterns = Object.entries(CLASSES).filter(([name]) => wanted[name as keyof typeof CLASSES]);
  const ascii = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
  return ascii.filter((character) => patterns.some(([, pattern]) => pattern.test(character)));
}

export const getStr = defineFunction({
  effect: 'reads',
  summary: 'Random text, fit for a password.',
  args: {
    length: arg.integer('How many characters.').default(20),
    chars: arg.string('The characters to pick from, in place of the classes below.'),
    lowercase: arg.flag('Pick from a to z.', true),
    uppercase: arg.flag('Pick from A to Z.', true),
    digits: arg.flag('Pick from 0 to 9.', true),
    punctuation: arg.flag("Pick from ASCII's punctuation.", true),
    whitespace: arg.flag('Pick from white space.'),
    printable: arg.flag('Pick from all of these.'),
  },
  run({ length, chars, ...classes }) {
    const pool = chars ? Array.from(chars) : charactersOf(classes);
    if (pool.length === 0) throw new QctlError('random.get_str has no characters to pick from');
    if (length > MAX_RANDOM_LENGTH) throw new QctlError(`random.get_str gives at most ${MAX_RANDOM_LENGTH} characters`);
    return Array.from({ length }, () => pool[randomInt(pool.length)]).join('');
  },
});
