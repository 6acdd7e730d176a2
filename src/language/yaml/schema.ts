import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { PyFloat, PyTuple, toInt, type Value } from '../../base/python/value.ts';
import { QUOTE_HINT } from './input.ts';

type ImplicitTag = 'null' | 'bool' | 'int' | 'float' | 'timestamp' | 'merge' | 'value' | 'str';

/** Python's own limit. */
export const MAX_INTEGER_DIGITS = 4300;

const WORDS = /^(?:(~|null|Null|NULL|)|[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF)$/;
const TRUE_WORDS = ['yes', 'true', 'on'];
const INT = /^[-+]?(?:0b[01_]+|0[0-7_]*|0x[\da-fA-F_]+|[1-9][\d_]*(?::[0-5]?\d)*)$/;
const FLOAT =
  /^(?:(?:[-+]?\d[\d_]*\.|\.(?=\d))[\d_]*(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;
const TIMESTAMP =
  /^\d{4}-(?:\d\d-\d\d|\d\d?-\d\d?(?:[Tt]|[ \t]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ \t]*(?:Z|[-+]\d\d?(?::\d\d)?))?)$/;

/** The type that YAML 1.1 gives a scalar with neither quotes nor a tag. */
export function implicitTag(text: string): ImplicitTag {
  const word = text.length <= 5 ? WORDS.exec(text) : null;
  if (word) return word[1] === undefined ? 'bool' : 'null';
  if (text === '<<') return 'merge';
  if (text === '=') return 'value';
  if (!/^[-+.\d]/.test(text)) return 'str';
  return INT.test(text) ? 'int' : FLOAT.test(text) ? 'float' : TIMESTAMP.test(text) ? 'timestamp' : 'str';
}

function splitSign(text: string): [negative: boolean, digits: string] {
  return [text.startsWith('-'), text.replaceAll('_', '').replace(/^[-+]/, '')];
}

/** Salt drops leading zeros, so that a mode such as 0644 is 644. After a sign they still mean octal. */
function integer(text: string): Value | undefined {
  if (text.length > MAX_INTEGER_DIGITS) {
    throw new QctlError(`this number has more than ${MAX_INTEGER_DIGITS} digits`, { hint: QUOTE_HINT });
  }
  const [negative, digits] = splitSign(/^0[bx]/.test(text) ? text : text.replace(/^0+(?=.)/, ''));
  if (!/^(?:0b[01]+|0x[\da-fA-F]+|0[0-7]*|[1-9]\d*(?::\d+)*)$/.test(digits)) return undefined;
  const places = digits.replace(/^0(?=\d)/, '0o').split(':');
  const size = places.reduce((sum, place) => sum * 60n + BigInt(place), 0n);
  return toInt(negative ? -size : size);
}

function float(text: string): Value | undefined {
  const [negative, digits] = splitSign(text.toLowerCase());
  if (/^\.?nan$/.test(digits)) return new PyFloat(NaN);
  const places = digits.replace(/^\.?inf$/, 'Infinity').split(':');
  const size = places.reverse().reduce((sum, place, power) => sum + Number(place || NaN) * 60 ** power, 0);
  return Number.isNaN(size) ? undefined : new PyFloat(negative ? -size : size);
}

function scalar(tag: string, text: string): Value | undefined {
  switch (tag) {
    case 'str':
    case 'timestamp':
    case 'python/unicode':
      return text;
    case 'null':
      return null;
    case 'bool':
      return implicitTag(text.toLowerCase()) === 'bool' ? TRUE_WORDS.includes(text.toLowerCase()) : undefined;
    case 'int':
      return integer(text);
    case 'float':
      return float(text);
    case 'binary':
      return Buffer.from(text, 'base64');
    default:
      return undefined;
  }
}

function collection(tag: string, value: Value[] | PyDict): Value | undefined {
  if (value instanceof PyDict)
    return tag === 'map' || tag === 'omap' ? value : tag === 'set' ? value.keys() : undefined;
  if (tag !== 'pairs') return tag === 'seq' ? value : undefined;
  const pairs = value.flatMap((item) => (item instanceof PyDict && item.size === 1 ? [...item] : []));
  return pairs.length === value.length ? pairs.map((pair) => new PyTuple(pair)) : undefined;
}

/** The value of a scalar with neither quotes nor a tag. */
export function implicitValue(text: string): Value {
  const tag = implicitTag(text);
  return tag === 'str' ? text : construct(tag, text);
}

/** The value of a node. One of YAML's own tags is given by its short name, such as `int`. */
export function construct(tag: string, content: string | Value[] | PyDict): Value {
  const value = typeof content === 'string' ? scalar(tag, content) : collection(tag, content);
  if (value !== undefined) return value;
  const what = typeof content !== 'string' ? 'this collection' : content.length > 80 ? 'this text' : `'${content}'`;
  const message = tag.startsWith('!') ? `the YAML tag '${tag}' is not known` : `${what} cannot be read as !!${tag}`;
  throw new QctlError(message, { hint: QUOTE_HINT });
}
