import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';

const quoted = (text: string): string => JSON.stringify(text).replaceAll('\x7f', '\\u007f');
const keyOf = (key: Value): string => (/^[\w-]+$/.test(str(key)) ? str(key) : quoted(str(key)));

const isTableList = (value: Value): value is PyDict[] =>
  Array.isArray(value) && value.length > 0 && value.every((item) => item instanceof PyDict);

function inline(value: Value): string {
  if (value === null) throw new QctlError('TOML cannot hold None in a list');
  if (typeof value === 'string') return quoted(value);
  if (Array.isArray(value)) return `[${value.map((item) => ` ${inline(item)},`).join('')}]`;
  if (value instanceof PyDict) return `{ ${assignments([...value]).join(', ')} }`;
  return str(value).toLowerCase();
}

/** TOML has no None, so such a key is left out. */
function assignments(entries: readonly [Value, Value][]): string[] {
  return entries.filter(([, value]) => value !== null).map(([key, value]) => `${keyOf(key)} = ${inline(value)}`);
}

function blocksOf(table: PyDict, path: readonly string[], heading: readonly string[]): string[] {
  const plain = [...table].filter(([, value]) => !(value instanceof PyDict || isTableList(value)));
  const below = [...table].flatMap(([key, value]) => {
    const inner = [...path, keyOf(key)];
    if (value instanceof PyDict) return blocksOf(value, inner, [`[${inner.join('.')}]`]);
    return isTableList(value) ? value.flatMap((item) => blocksOf(item, inner, [`[[${inner.join('.')}]]`])) : [];
  });
  const own = [...heading, ...assignments(plain)];
  return own.length > 0 ? [own.map((line) => `${line}\n`).join(''), ...below] : below;
}

export function dumpToml(data: PyDict): string {
  return blocksOf(data, [], []).join('\n');
}
