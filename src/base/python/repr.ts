import { PyDict } from './dict.ts';
import { bounded } from './limits.ts';
import { PyFloat, PyObject, PyTuple, type Value } from './value.ts';

const ESCAPES: Readonly<Record<string, string>> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t' };
const ESCAPED_IN_ASCII = /\\|[^ -~]/g;

/** A character's code as `\xe9`, `\u20ac` or `\U0001f600`. */
export function hexEscape(code: number): string {
  const [letter, width] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
  return `\\${letter}${code.toString(16).padStart(width, '0')}`;
}

export function escapeCharacter(character: string): string {
  return ESCAPES[character] ?? hexEscape(character.codePointAt(0) ?? 0);
}

function quote(text: string, unprintable: RegExp): string {
  const body = text.replace(unprintable, escapeCharacter);
  return text.includes("'") && !text.includes('"') ? `"${body}"` : `'${body.replaceAll("'", "\\'")}'`;
}

/** Unicode's classes take milliseconds to compile, and ASCII needs none of them. */
const unprintableIn = (text: string): RegExp =>
  /[\x80-\uffff]/.test(text) ? /[\\\p{C}]|[^\P{Z} ]/gu : ESCAPED_IN_ASCII;

export function floatRepr(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'nan' : value > 0 ? 'inf' : '-inf';
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const size = Math.abs(value);
  if (size >= 1e16 || size < 1e-4) return value.toExponential().replace(/e([+-])(\d)$/, 'e$10$2');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

const listed = (parts: readonly string[]): string => bounded(parts.join(', '));

export function dictText(dict: PyDict, show: (item: Value) => string): string {
  return `{${listed(Array.from(dict, ([key, item]) => `${repr(key)}: ${show(item)}`))}}`;
}

/** Python's `repr(value)`. */
export function repr(value: Value): string {
  if (typeof value === 'string') return quote(value, unprintableIn(value));
  if (value === null) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value !== 'object') return String(value);
  if (value instanceof PyFloat) return floatRepr(value.value);
  if (value instanceof PyObject) return value.repr();
  if (value instanceof Uint8Array) return `b${quote(Buffer.from(value).toString('latin1'), ESCAPED_IN_ASCII)}`;
  if (value instanceof PyTuple) return `(${listed(value.items.map(repr))}${value.items.length === 1 ? ',' : ''})`;
  if (value instanceof PyDict) return dictText(value, repr);
  return `[${listed(value.map(repr))}]`;
}

/** Python's `str(value)`. */
export function str(value: Value): string {
  if (typeof value === 'string') return value;
  return value instanceof PyObject ? value.str() : repr(value);
}

/** Python's `type(value).__name__`. */
export function typeName(value: Value): string {
  if (value === null) return 'NoneType';
  if (typeof value !== 'object') return typeof value === 'string' ? 'str' : typeof value === 'boolean' ? 'bool' : 'int';
  if (value instanceof PyObject) return value.typeName;
  if (value instanceof PyFloat) return 'float';
  if (value instanceof PyTuple) return 'tuple';
  if (value instanceof PyDict) return 'dict';
  return Array.isArray(value) ? 'list' : 'bytes';
}

/** A value for a message. A long one is named and not cut short, as half of a secret would not be masked. */
export function brief(value: Value): string {
  const text = repr(value);
  return text.length <= 80 ? text : `a long ${typeName(value)}`;
}
