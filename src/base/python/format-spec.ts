import { QctlError } from '../diagnostics/diagnostic.ts';
import { numeric } from './compare.ts';
import { checkTextLength, repeatText } from './limits.ts';
import { fixedText, significantDigits } from './numbers.ts';
import { escapeCharacter, floatRepr, repr, str, typeName } from './repr.ts';
import { codePoints } from './text.ts';
import { PyFloat, PyObject, type Value } from './value.ts';

/** What `%` and `.format` both say about one field. */
export interface Spec {
  readonly fill: string;
  readonly align?: string;
  readonly sign?: string;
  readonly alternate: boolean;
  readonly width: number;
  readonly grouping?: string;
  readonly precision?: number;
  readonly type: string;
}

const RADIXES: Readonly<Record<string, number>> = { b: 2, o: 8, x: 16, X: 16 };

export function formatText(text: string, { fill, align = '<', width, precision }: Spec): string {
  const kept = precision === undefined ? text : [...text].slice(0, precision).join('');
  const missing = Math.max(0, width - codePoints(kept).length);
  const before = align === '<' ? 0 : align === '^' ? missing >> 1 : missing;
  return repeatText(fill, before) + kept + repeatText(fill, missing - before);
}

function group(digits: string, separator: string, size: number): string {
  const groups: string[] = [];
  for (let end = digits.length; end > 0; end -= size) groups.push(digits.slice(Math.max(0, end - size), end));
  return groups.reverse().join(separator);
}

function layOut(negative: boolean, prefix: string, digits: string, rest: string, spec: Spec): string {
  const lead = (negative ? '-' : (spec.sign ?? '').replace('-', '')) + prefix;
  checkTextLength(spec.width);
  if (spec.grouping && digits) {
    const size = spec.type in RADIXES ? 4 : 3;
    const room = spec.fill === '0' && spec.align === '=' ? spec.width - lead.length - rest.length : 0;
    digits = group(digits.padStart(room - Math.floor((room - 1) / (size + 1)), '0'), spec.grouping, size);
  }
  const cased = (text: string): string => (/[A-Z]/.test(spec.type) ? text.toUpperCase() : text);
  const padding = { ...spec, align: spec.align ?? '>', precision: undefined };
  if (spec.align !== '=') return formatText(cased(lead + digits + rest), padding);
  return cased(lead) + formatText(cased(digits + rest), { ...padding, width: spec.width - lead.length });
}

export function formatInteger(number: number | bigint, spec: Spec): string {
  const radix = RADIXES[spec.type];
  const digits = (number < 0 ? -number : number).toString(radix).padStart(spec.precision ?? 0, '0');
  return layOut(number < 0, radix && spec.alternate ? `0${spec.type}` : '', digits, '', spec);
}

function realText(size: number, { type, precision, alternate }: Spec): string {
  const kind = type.toLowerCase();
  const point = (text: string): string => (alternate && !text.includes('.') ? `${text}.` : text);
  if (kind === '%') return `${realText(size * 100, { type: 'f', precision, alternate, fill: '', width: 0 })}%`;
  if (!Number.isFinite(size)) return floatRepr(size);
  if (kind === '' && precision === undefined) return floatRepr(size).replace(/^[^e]*/, point);
  if (kind === 'f') return point(fixedText(size, precision ?? 6));
  const count = kind === 'e' ? (precision ?? 6) + 1 : (precision ?? 6) || 1;
  const { digits, exponent } = significantDigits(size, count);
  const tidy = (text: string): string =>
    kind === 'e' || alternate || !text.includes('.') ? point(text) : text.replace(/\.?0*$/, '');
  if (kind === 'e' || exponent < -4 || exponent >= (kind === '' ? count - 1 : count)) {
    const power = `e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
    return tidy(count > 1 ? `${digits[0]}.${digits.slice(1)}` : digits) + power;
  }
  const text = tidy(fixedText(size, count - 1 - exponent));
  return kind === '' && !text.includes('.') ? `${text}.0` : text;
}

export function formatReal(number: number, spec: Spec): string {
  const text = realText(Math.abs(number), spec);
  const digits = /^\d*/.exec(text)![0];
  return layOut(number < 0 || Object.is(number, -0), '', digits, text.slice(digits.length), spec);
}

/** The conversions `s`, `r` and `a`. */
export function convert(value: Value, conversion: string): string {
  if (conversion === 's') return str(value);
  return conversion === 'r' ? repr(value) : repr(value).replace(/[^ -~]/gu, escapeCharacter);
}

const SPEC = /^(?:([^])?([<>=^]))?([-+ ])?(#)?(0)?(\d*)([,_])?(?:\.(\d+))?([a-zA-Z%]?)$/u;

/** Python's `format(value, text)`. */
export function formatValue(value: Value, text: string): string {
  if (text === '') return str(value);
  const [matched, fill, align, sign, hash, zero, width, grouping, places, type = ''] = SPEC.exec(text) ?? [];
  const precision = places === undefined ? undefined : Number(places);
  const alternate = hash !== undefined;
  const spec = { fill: fill ?? zero ?? ' ', align, sign, alternate, width: Number(width), grouping, precision, type };
  const data = value instanceof PyObject ? (value.toData?.() ?? value) : value;
  const number = numeric(data);
  if (matched && typeof data === 'string') {
    if (/^s?$/.test(type) && align !== '=' && !(sign ?? hash ?? grouping)) return formatText(data, spec);
  } else if (matched && number !== undefined && !(grouping === ',' ? /[bcnoxX]/ : /[cn]/).test(grouping ? type : '')) {
    const numberSpec = { ...spec, align: align ?? (zero && '=') };
    const float = data instanceof PyFloat;
    if ((float ? /^[efgEFGn%]?$/ : /[efgEFG%]/).test(type)) return formatReal(Number(number), numberSpec);
    if (!float && precision === undefined) {
      if (/^[bdnoxX]?$/.test(type)) return formatInteger(number, numberSpec);
      if (type === 'c' && !(sign ?? hash)) return layOut(false, '', '', characterOf(number), numberSpec);
    }
  }
  throw new QctlError(`the format ${repr(text)} does not fit a value of type '${typeName(value)}'`);
}

/** Python's `chr`. */
export function characterOf(code: number | bigint): string {
  if (code < 0 || code > 0x10ffff) throw new QctlError(`there is no character with the code ${code}`);
  return String.fromCodePoint(Number(code));
}
