import { QctlError } from '../diagnostics/diagnostic.ts';
import type { Source } from '../source.ts';
import { order } from './compare.ts';
import { PyDict } from './dict.ts';
import { bounded } from './limits.ts';
import { itemOrigins, type Origin } from './origin.ts';
import { floatRepr, typeName } from './repr.ts';
import { PyFloat, PyObject, PyTuple, toInt, type Value } from './value.ts';

export const MAX_JSON_DEPTH = 500;

export interface JsonOptions {
  readonly indent?: number | string;
  readonly sortKeys?: boolean;
  /** True unless set, as in Python. */
  readonly ensureAscii?: boolean;
  readonly separators?: readonly [item: string, key: string];
}

const escapeNonAscii = (text: string): string =>
  text.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Python's `json.dumps`. */
export function dumpJson(root: Value, options: JsonOptions = {}): string {
  const indent = typeof options.indent === 'number' ? ' '.repeat(Math.max(0, options.indent)) : options.indent;
  const [comma, colon] = options.separators ?? [indent === undefined ? ', ' : ',', ': '];

  function quote(text: string): string {
    const quoted = JSON.stringify(text);
    if (options.ensureAscii === false) return quoted;
    // A piece at a time, as millions of matches at once take many times the memory of the text.
    return quoted.replace(/[^ -~].{0,4096}/gs, escapeNonAscii);
  }

  function writeKey(key: Value): string {
    if (typeof key === 'string') return quote(key);
    const data = key instanceof PyObject ? (key.toData?.() ?? key) : key;
    if (typeof data === 'string') return quote(data);
    if (data === null || typeof data !== 'object' || data instanceof PyFloat) return `"${write(data, 0)}"`;
    throw new QctlError(`keys must be str, int, float, bool or None, not ${typeName(key)}`);
  }

  function enclose(brackets: string, parts: string[], depth: number): string {
    if (indent === undefined || parts.length === 0) return `${brackets[0]}${parts.join(comma)}${brackets[1]}`;
    const margin = `\n${indent.repeat(depth)}`;
    return `${brackets[0]}${margin}${indent}${parts.join(comma + margin + indent)}${margin}${brackets[1]}`;
  }

  function write(value: Value, depth: number): string {
    if (typeof value === 'string') return quote(value);
    if (value === null || typeof value !== 'object') return String(value);
    if (value instanceof PyFloat) return Number.isFinite(value.value) ? floatRepr(value.value) : String(value.value);
    if (depth > MAX_JSON_DEPTH) throw new QctlError(`data holds itself, or is nested over ${MAX_JSON_DEPTH} deep`);
    if (value instanceof PyDict) {
      const parts: string[] = [];
      const add = (item: Value, key: Value): void => void parts.push(writeKey(key) + colon + write(item, depth + 1));
      if (options.sortKeys) [...value].sort(([a], [b]) => order(a, b)).forEach(([key, item]) => add(item, key));
      else value.forEach(add);
      return bounded(enclose('{}', parts, depth));
    }
    if (Array.isArray(value) || value instanceof PyTuple) {
      const parts = (Array.isArray(value) ? value : value.items).map((item) => write(item, depth + 1));
      return bounded(enclose('[]', parts, depth));
    }
    if (value instanceof PyObject && value.toData) return write(value.toData(), depth);
    throw new QctlError(`Object of type ${typeName(value)} is not JSON serializable`);
  }

  return write(root, 0);
}

const WORD = /null|true|false|NaN|-?Infinity|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const STRING_STOP = /["\\]|[^ -\uffff]/g;
const ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y;

class JsonReader {
  #at: number;
  readonly #text: string;

  constructor(private readonly source: Source) {
    this.#text = source.text;
    this.#at = source.text.startsWith('\ufeff') ? 1 : 0;
  }

  document(): Value {
    const value = this.#value(0);
    if (this.#peek() !== undefined) this.#fail('there is more text after the value');
    return value;
  }

  #fail(why: string): never {
    throw new QctlError(`not valid JSON: ${why}`, { location: this.source.locate(this.#at) });
  }

  #peek(): string | undefined {
    while (' \t\r\n'.includes(this.#text[this.#at] ?? 'end')) this.#at++;
    return this.#text[this.#at];
  }

  #take(character: string): boolean {
    const found = this.#peek() === character;
    if (found) this.#at++;
    return found;
  }

  #find(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    return pattern.exec(this.#text);
  }

  #value(depth: number): Value {
    if (depth > MAX_JSON_DEPTH) this.#fail(`it is nested over ${MAX_JSON_DEPTH} deep`);
    if (this.#take('{')) return this.#dict(depth + 1);
    if (this.#take('[')) return this.#list(depth + 1);
    if (this.#peek() === '"') return this.#string();
    const word = this.#find(WORD)?.[0] ?? this.#fail('expected a value');
    this.#at += word.length;
    if (/^[ntf]/.test(word)) return word === 'null' ? null : word === 'true';
    return /^-?\d+$/.test(word) ? toInt(BigInt(word)) : new PyFloat(Number(word));
  }

  #string(): string {
    const start = this.#at++;
    for (;;) {
      this.#at = (this.#find(STRING_STOP) ?? this.#fail('this string is never closed')).index;
      if (this.#text[this.#at] === '"') return JSON.parse(this.#text.slice(start, ++this.#at)) as string;
      this.#at += (this.#find(ESCAPE) ?? this.#fail('a string has a bad escape or a raw control character'))[0].length;
    }
  }

  #eachMember(close: string, read: (origin: Origin) => void): void {
    if (this.#take(close)) return;
    do {
      this.#peek();
      read(this.source.locate(this.#at));
    } while (this.#take(','));
    if (!this.#take(close)) this.#fail(`expected ',' or '${close}'`);
  }

  #dict(depth: number): PyDict {
    const dict = new PyDict();
    this.#eachMember('}', (origin) => {
      const key = this.#peek() === '"' ? this.#string() : this.#fail('expected a name in double quotes');
      if (!this.#take(':')) this.#fail("expected ':'");
      dict.set(key, this.#value(depth), origin);
    });
    return dict;
  }

  #list(depth: number): Value[] {
    const [list, origins]: [Value[], Origin[]] = [[], []];
    this.#eachMember(']', (origin) => {
      origins.push(origin);
      list.push(this.#value(depth));
    });
    itemOrigins.set(list, origins);
    return list;
  }
}

/** Python's `json.loads`. Every key and list item of the result carries its origin. */
export function loadJson(source: Source): Value {
  return new JsonReader(source).document();
}
