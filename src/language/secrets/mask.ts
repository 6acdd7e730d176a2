import { diagnosticsOf, type Diagnostic, type QctlError } from '../../base/diagnostics/diagnostic.ts';
import type { PyDict } from '../../base/python/dict.ts';
import { mapText } from '../../base/python/map-text.ts';
import { str } from '../../base/python/repr.ts';
import { PyFloat, type Value } from '../../base/python/value.ts';
import { SHORTEST_EMBEDDED } from './text-set.ts';
import { textsIn } from './texts.ts';

export const MASK = '********';
export const SECRET_DIFF = '<no diff is shown, as the file holds a secret>';

/** The keys of a state's result, which outputters rely on, whatever somebody has chosen as a password. */
const RESULT_FIELD = /^(name|result|comment|changes|duration|start_time|__\w+__)$/;
const SIDES = Object.entries({ old: 'new', before: 'after' });

/** A copy with its secrets masked. What a secret replaces was most likely one too, though nothing names it now. */
export function maskValue(value: Value, mask: (text: string) => string): Value {
  const isSecret = (data: Value | undefined): boolean => textsIn(data).some((text) => mask(text) !== text);
  function withoutFormerSecret(dict: PyDict): PyDict {
    const diff = dict.get('diff');
    if (typeof diff === 'string' && isSecret(diff)) return dict.copy().set('diff', SECRET_DIFF);
    const [former] = SIDES.find(([was, is]) => dict.get(was) && isSecret(dict.get(is))) ?? [];
    return former ? dict.copy().set(former, MASK) : dict;
  }
  return mapText(value, mask, {
    dict: withoutFormerSecret,
    key: (key) => (RESULT_FIELD.test(key) ? key : mask(key)),
    // A PIN is a secret, but a short number is more likely a count, a status or a duration.
    number(number) {
      const isLong = number instanceof PyFloat ? str(number).length >= SHORTEST_EMBEDDED : number >= 1000;
      return isLong && mask(str(number)) === MASK ? MASK : number;
    },
  });
}

/** Masks an error in place, before its excerpt is cut to length. A message may quote a mere part of a secret. */
export function maskError(error: QctlError, mask: (text: string) => string, isPart: (text: string) => boolean): void {
  const hide = (text: string): string => (isPart(text) ? MASK : text);
  const clean = (text: string): string =>
    mask(text)
      .replace(/(?<=')[^']{2,}(?=')/g, hide)
      .replace(/[\p{L}\p{N}]{4,}/gu, hide);
  for (const each of new Set<Diagnostic>([error, ...diagnosticsOf(error)])) {
    const { message, hint, location } = each;
    Object.assign(each, { message: clean(message), hint: hint && clean(hint) });
    if (location?.sourceLine) Object.assign(each, { location: { ...location, sourceLine: mask(location.sourceLine) } });
  }
}
