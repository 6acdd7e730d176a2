import { escapedForJson } from '../../base/diagnostics/printable.ts';
import { PyDict } from '../../base/python/dict.ts';
import { dumpJson } from '../../base/python/json.ts';
import { repr } from '../../base/python/repr.ts';
import { PyFloat, PyTuple, type Value } from '../../base/python/value.ts';

const hasNoForm = (value: Value): boolean =>
  value instanceof Uint8Array || (value instanceof PyFloat && !Number.isFinite(value.value));

/** What JSON has no form for is written as Python shows it, so that one qube's result cannot spoil the document. */
function writable(value: Value): Value {
  if (typeof value !== 'object') return value;
  if (hasNoForm(value)) return repr(value);
  if (value instanceof PyTuple) return value.items.map(writable);
  if (Array.isArray(value)) return value.map(writable);
  if (!(value instanceof PyDict)) return value;
  const dict = new PyDict();
  value.forEach((item, key) => dict.set(key instanceof PyTuple ? repr(key) : writable(key), writable(item)));
  return dict;
}

/** Each target is written by itself, so that a large result of one counts against no other's limit. */
export function jsonDocument(targets: PyDict, indent: number | undefined): string {
  const entries = [...targets].map(([name, value]) =>
    escapedForJson(dumpJson(new PyDict([[name, writable(value)]]), { indent, ensureAscii: false })),
  );
  if (indent === undefined || entries.length === 0)
    return `{${entries.map((entry) => entry.slice(1, -1)).join(', ')}}\n`;
  return `{${entries.map((entry) => entry.slice(1, -2)).join(',')}\n}\n`;
}
