import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../../base/python/compare.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { sequenceItems, toList } from '../../../base/python/iterate.ts';
import { repr } from '../../../base/python/repr.ts';
import {
  anything,
  ArgumentError,
  plain,
  takes,
  text,
  withDefault,
  type Table,
} from '../../../base/python/signature.ts';
import { strftime } from '../../../base/python/strftime.ts';
import { encodeText } from '../../../base/python/text.ts';
import type { Value } from '../../../base/python/value.ts';
import type { CallSite } from '../lookup.ts';
import { Undefined } from '../undefined.ts';
import { isMutable } from './collections.ts';
import type { Filter } from './index.ts';
import { toNumber, toReal } from './numbers.ts';

export function bytesOf(value: Value): Buffer {
  return value instanceof Uint8Array ? Buffer.from(value) : encodeText(text(value));
}

function toBool(value: Value, site: CallSite): boolean {
  if (value instanceof Undefined) site.tolerate(value, 'it counts as false');
  if (typeof value === 'string') return ['yes', '1', 'true'].includes(value.toLowerCase());
  return typeof value === 'object' ? isMutable(value) && truthy(value) : Number(value) > 0;
}

function base64Decode(value: Value): Value {
  const [, digits = '', padding = ''] =
    /^([^=]*)(=*)/.exec(
      bytesOf(value)
        .toString()
        .replace(/[^A-Za-z\d+/=]/g, ''),
    ) ?? [];
  const needed = -digits.length & 3;
  if (needed === 3 || padding.length < needed)
    throw new ArgumentError('got text that is not whole base64: its padding is incorrect');
  const bytes = Buffer.from(digits, 'base64');
  return isUtf8(bytes) ? bytes.toString() : bytes;
}

/** Unlike `os.path.join`, a later part that starts with a slash does not start again from the root. */
const pathJoin: Filter = (first, rest, keywords) => {
  for (const name of keywords.keys())
    if (name !== 'use_posixpath') throw new ArgumentError(`has no argument '${name}'`);
  const parts = [first, ...rest].map((part) => posix.normalize(text(part)));
  return posix.join(...parts).replace(/(?<=.)\/$/, '');
};

function encodeStrings(value: Value): Value {
  if (typeof value === 'string') return encodeText(value);
  if (value instanceof PyDict)
    return new PyDict(Array.from(value, ([key, item]) => [encodeStrings(key), encodeStrings(item)]));
  return sequenceItems(value)?.map(encodeStrings) ?? value;
}

const formatDate: Filter = takes({ format: withDefault(text, '%Y-%m-%d') }, (value, { format }) => {
  const date = value === null || value === 'now' ? new Date() : new Date((toReal(value) ?? NaN) * 1000);
  if (!Number.isNaN(date.getTime())) return strftime(date, format);
  throw new QctlError(`cannot read ${repr(value)} as a date`, { hint: 'Give seconds since 1970, or None for now.' });
});

/** Reads the table that the `mysql` client prints. */
const mysqlToDict: Filter = takes({ key: anything }, (value, { key }) => {
  const lines = toList(value)
    .map((line) => text(line))
    .filter((line) => line !== '' && !line.startsWith('+'));
  const [names = [], ...rows] = lines.map((line) =>
    line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
  const records = rows.map((cells) => new PyDict(names.map((name, i) => [name, toNumber(cells[i] ?? '')])));
  return new PyDict(records.map((record) => [anything(record.get(key), 'key'), record]));
});

export const CONVERSION_FILTERS: Table<Filter> = {
  base64_decode: plain(base64Decode),
  base64_encode: plain((value) => bytesOf(value).toString('base64')),
  date_format: formatDate,
  json_decode_dict: plain(encodeStrings),
  json_decode_list: plain(encodeStrings),
  json_encode_dict: plain(encodeStrings),
  json_encode_list: plain(encodeStrings),
  mysql_to_dict: mysqlToDict,
  path_join: pathJoin,
  strftime: formatDate,
  to_bool: plain(toBool),
};
