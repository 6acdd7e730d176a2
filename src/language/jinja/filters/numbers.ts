import { numeric } from '../../../base/python/compare.ts';
import { formatValue } from '../../../base/python/format-spec.ts';
import {
  parseInteger,
  parseNumber,
  parseReal,
  roundInteger,
  roundReal,
  truncate,
} from '../../../base/python/numbers.ts';
import { absolute, operate } from '../../../base/python/operators.ts';
import { str } from '../../../base/python/repr.ts';
import {
  anything,
  ArgumentError,
  flag,
  integer,
  optional,
  plain,
  real,
  takes,
  text,
  withDefault,
  wrongType,
  type Table,
} from '../../../base/python/signature.ts';
import { PyFloat, requireDefined, type Value } from '../../../base/python/value.ts';
import type { Filter } from './index.ts';

/** Python's `float(value)`; nothing where that would raise. */
export function toReal(value: Value): number | undefined {
  requireDefined(value);
  if (value instanceof Uint8Array) return parseReal(Buffer.from(value).toString('latin1'));
  return typeof value === 'string' ? parseReal(value) : numeric(value) === undefined ? undefined : real(value);
}

function toInteger(value: Value, base = 10): number | bigint | undefined {
  const exact = typeof value === 'string' ? parseInteger(value, base) : numeric(value);
  const number = exact ?? toReal(value);
  return number === undefined || (typeof number === 'number' && !Number.isFinite(number))
    ? undefined
    : truncate(number);
}

const round: Filter = takes(
  { precision: withDefault(optional(integer), 0), method: withDefault(text, 'common') },
  (value, { precision, method }) => {
    const number = real(value);
    if (method === 'ceil' || method === 'floor') {
      const scale = operate('**', 10, precision ?? 0);
      return operate('/', truncate(Math[method](real(operate('*', value, scale)))), scale);
    }
    if (method !== 'common') throw new ArgumentError('has the methods common, ceil and floor');
    if (!(value instanceof PyFloat)) return roundInteger(numeric(value)!, precision ?? 0);
    return precision === undefined ? truncate(roundReal(number, 0)) : new PyFloat(roundReal(number, precision));
  },
);

const filesizeformat: Filter = takes({ binary: flag }, (value, { binary }) => {
  const [bytes, base] = [toReal(value) ?? real(value), binary ? 1024 : 1000];
  if (bytes < base) return bytes === 1 ? '1 Byte' : `${truncate(bytes)} Bytes`;
  let power = 1;
  while (power < 8 && bytes >= base ** (power + 1)) power++;
  const unit = binary ? `${'KMGTPEZY'[power - 1]}iB` : `${'kMGTPEZY'[power - 1]}B`;
  return `${formatValue(new PyFloat((base * bytes) / base ** (power + 1)), '.1f')} ${unit}`;
});

const humanToBytes: Filter = takes({ default_unit: withDefault(text, 'B'), handle_metric: flag }, (value, args) => {
  const [, digits = '', written = ''] = /^([\d.]*)\s*([^]*)$/.exec(str(value).trim()) ?? [];
  const unit = (written || args.default_unit).toLowerCase();
  const size = toNumber(digits);
  if (typeof size === 'string' || !/^(b|[kmgtpezy](i?b)?)$/.test(unit)) return 0;
  const scale = operate('**', args.handle_metric && unit.length === 2 ? 1000 : 1024, 'bkmgtpezy'.indexOf(unit[0]!));
  return toInteger(operate('*', size, scale)) ?? 0;
});

export function toNumber(value: Value): Value {
  const number = typeof value === 'string' ? (parseNumber(value) ?? value) : toInteger(value);
  if (number === undefined) throw wrongType(value, 'a string or a number');
  return number;
}

export const NUMBER_FILTERS: Table<Filter> = {
  abs: plain(absolute),
  filesizeformat,
  float: takes({ default: withDefault(anything, new PyFloat(0)) }, (value, args) => {
    const number = toReal(value);
    return number === undefined ? args.default : new PyFloat(number);
  }),
  human_to_bytes: humanToBytes,
  int: takes(
    { default: withDefault(anything, 0), base: withDefault(integer, 10) },
    (value, args) => toInteger(value, args.base) ?? args.default,
  ),
  is_hex: plain((value) => typeof value === 'string' && parseInteger(value, 16) !== undefined),
  round,
  str_to_num: plain(toNumber),
  to_num: plain(toNumber),
};
