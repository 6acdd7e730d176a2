import { QctlError } from '../diagnostics/diagnostic.ts';

export const MAX_TEXT_LENGTH = 64_000_000;
export const MAX_ITEMS = 2_000_000;
export const MAX_INT_BITS = 65_536;
/** The same as in Salt, whose Jinja runs sandboxed. */
export const MAX_RANGE = 100_000;

export function limitExceeded(what: string, limit: number, unit: string): QctlError {
  return new QctlError(`${what} over the limit of ${limit.toLocaleString('en')} ${unit}`, {
    hint: 'Look for a loop, a macro or an import that feeds on itself, or for a number that is too large.',
  });
}

export function checkTextLength(length: number): void {
  if (length > MAX_TEXT_LENGTH) throw limitExceeded('the text grows', MAX_TEXT_LENGTH, 'characters');
}

export function checkItemCount(count: number): void {
  if (count > MAX_ITEMS) throw limitExceeded('the list grows', MAX_ITEMS, 'items');
}

export function checkIntBits(bits: number): void {
  if (bits > MAX_INT_BITS) throw limitExceeded('the number grows', MAX_INT_BITS, 'bits');
}

/** Passes a value on, unless it is a string or a list that has grown too long. */
export function bounded<T>(value: T): T {
  if (typeof value === 'string') checkTextLength(value.length);
  else if (Array.isArray(value)) checkItemCount(value.length);
  return value;
}

export function repeatText(text: string, times: number): string {
  checkTextLength(text.length * times);
  return text.repeat(Math.max(0, times));
}
