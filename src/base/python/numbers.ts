import { QctlError } from '../diagnostics/diagnostic.ts';
import { checkIntBits, checkTextLength } from './limits.ts';
import { floatRepr } from './repr.ts';
import { PyFloat, toInt } from './value.ts';

const PREFIXES: Readonly<Record<string, number>> = { '0b': 2, '0o': 8, '0x': 16 };
/** Nearly every integer that is written: JavaScript reads it as Python does. */
const SMALL_DECIMAL = /^(?:0|[1-9]\d{0,14})$/;
/** No float has a digit further from the point than this. */
const LAST_PLACE = 1100;

/** Python's `int(text, base)`; nothing where that would raise. */
export function parseInteger(text: string, base = 10): number | bigint | undefined {
  if ((base === 10 || base === 0) && SMALL_DECIMAL.test(text)) return Number(text);
  const [, sign, body = ''] = /^([+-]?)(\w+)$/.exec(text.trim().toLowerCase()) ?? [];
  const prefixed = PREFIXES[body.slice(0, 2)];
  const radix = base || (prefixed ?? 10);
  const digits = prefixed === radix ? body.slice(2).replace(/^_/, '') : body;
  if (radix < 2 || radix > 36 || /^_|__|_$|^$/.test(digits) || (base === 0 && /^0[\d_]*[1-9]/.test(body)))
    return undefined;
  checkIntBits(digits.length * Math.log2(radix));
  let value = 0n;
  for (const digit of digits.replaceAll('_', '')) {
    const worth = parseInt(digit, radix);
    if (Number.isNaN(worth)) return undefined;
    value = value * BigInt(radix) + BigInt(worth);
  }
  return toInt(sign === '-' ? -value : value);
}

/** Python's `float(text)`; nothing where that would raise. */
export function parseReal(text: string): number | undefined {
  const bare = text.trim().replace(/(?<=\d)_(?=\d)/g, '');
  if (/^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i.test(bare)) return Number(bare);
  if (/^[+-]?inf(?:inity)?$/i.test(bare)) return bare.startsWith('-') ? -Infinity : Infinity;
  return /^[+-]?nan$/i.test(bare) ? NaN : undefined;
}

/** The int, or else the float, that a text spells. */
export function parseNumber(text: string): number | bigint | PyFloat | undefined {
  const real = parseReal(text);
  return parseInteger(text) ?? (real === undefined ? undefined : new PyFloat(real));
}

/** Python's `int(number)`. */
export function truncate(number: number | bigint): number | bigint {
  if (typeof number === 'bigint') return number;
  if (!Number.isFinite(number)) throw new QctlError(`cannot convert float ${floatRepr(number)} to integer`);
  return toInt(BigInt(Math.trunc(number)));
}

export function bitLength(number: number | bigint): number {
  return number ? (number < 0 ? -number : number).toString(2).length : 0;
}

/** `size * 10 ** places`, rounded exactly and with ties to even, as JavaScript's own methods do not. */
function scaled(size: number | bigint, places: number): bigint {
  let denominator = 1n;
  while (typeof size === 'number' && !Number.isInteger(size)) [size, denominator] = [size * 2, denominator * 2n];
  const power = 10n ** BigInt(Math.abs(places));
  const [top, bottom] = places < 0 ? [BigInt(size), denominator * power] : [BigInt(size) * power, denominator];
  const [whole, twiceRest] = [top / bottom, (top % bottom) * 2n];
  return twiceRest > bottom || (twiceRest === bottom && whole % 2n === 1n) ? whole + 1n : whole;
}

function scaledDigits(size: number, places: number): string {
  checkTextLength(places);
  const digits = String(scaled(size, Math.min(places, LAST_PLACE)));
  return digits + '0'.repeat(Math.max(0, places - LAST_PLACE));
}

/** A finite number that is not negative, with this many places after the point. */
export function fixedText(size: number, places: number): string {
  const digits = scaledDigits(size, places).padStart(places + 1, '0');
  return places > 0 ? `${digits.slice(0, -places)}.${digits.slice(-places)}` : digits;
}

/** The first digits of a finite number that is not negative, and the power of ten of the first. */
export function significantDigits(size: number, count: number): { digits: string; exponent: number } {
  const exponent = Number(size.toExponential(30).split('e')[1]);
  const digits = scaledDigits(size, count - 1 - exponent).padEnd(count, '0');
  return { digits: digits.slice(0, count), exponent: exponent + digits.length - count };
}

/** Python's `round(float, places)`. */
export function roundReal(number: number, places: number): number {
  if (!Number.isFinite(number) || places > LAST_PLACE) return number;
  const kept = Math.max(places, -LAST_PLACE);
  return Math.sign(number) * Number(`${scaled(Math.abs(number), kept)}e${-kept}`);
}

/** Python's `round(int, places)`. */
export function roundInteger(number: number | bigint, places: number): number | bigint {
  if (places >= 0) return number;
  checkIntBits(-places * Math.log2(10));
  const size = scaled(number < 0 ? -number : number, places) * 10n ** BigInt(-places);
  return toInt(number < 0 ? -size : size);
}
