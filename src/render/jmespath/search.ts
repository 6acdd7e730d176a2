import { QctlError } from '../../diagnostics/diagnostic.ts';
import { order } from '../python/compare.ts';
import { PyDict } from '../python/dict.ts';
import { toList } from '../python/iterate.ts';
import { loadJson } from '../python/json.ts';
import { repr } from '../python/repr.ts';
import { entryOf, type Table } from '../python/signature.ts';
import { sliceOf } from '../python/subscript.ts';
import type { Value } from '../python/value.ts';
import { sourceOf } from '../source.ts';
import { callFunction, isTrue, kindOf, Reference, same, type Query } from './functions.ts';

const TOKEN = /[a-z_]\w*|-?\d+|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|\[[?\]]|[<>=!]=|\|\||&&|\S/gis;

/** How tightly each operator holds what is on its left. Those from `*` up stay inside a projection. */
const POWERS = {
  '|': 1,
  '||': 2,
  '&&': 3,
  '==': 5,
  '!=': 5,
  '<': 5,
  '<=': 5,
  '>': 5,
  '>=': 5,
  '[]': 9,
  '*': 20,
  '[?': 21,
  '.': 40,
  '!': 45,
  '[': 55,
};

function ordering(holds: (sign: number) => boolean): (a: Value, b: Value) => Value {
  return (a, b) => (kindOf(a) === kindOf(b) && ['number', 'string'].includes(kindOf(a)) ? holds(order(a, b)) : null);
}

const COMPARISONS: Table<(a: Value, b: Value) => Value> = {
  '==': same,
  '!=': (a, b) => !same(a, b),
  '<': ordering((sign) => sign < 0),
  '<=': ordering((sign) => sign <= 0),
  '>': ordering((sign) => sign > 0),
  '>=': ordering((sign) => sign >= 0),
};

const flattened = (list: Value[]): Value[] => list.flat();
const itself: Query = (value) => value;
const chain =
  (first: Query, second: Query): Query =>
  (value) =>
    second(first(value));
const onList =
  (read: (list: Value[]) => Value): Query =>
  (value) =>
    Array.isArray(value) ? read(value) : null;

/** Reads a JMESPath expression straight into the function that answers it. */
class Parser {
  readonly #tokens: string[];

  constructor(private readonly text: string) {
    this.#tokens = text.match(TOKEN) ?? [];
  }

  parse(): Query {
    const query = this.#expression(0);
    return this.#tokens.length > 0 ? this.#fail(this.#tokens[0]) : query;
  }

  #fail(token: string | undefined): never {
    throw new QctlError(
      `bad JMESPath query ${repr(this.text)}: unexpected ${token === undefined ? 'end' : repr(token)}`,
    );
  }

  #skip(token: string): boolean {
    return this.#tokens[0] === token && this.#tokens.shift() !== undefined;
  }

  #expect(token: string): void {
    if (!this.#skip(token)) this.#fail(this.#tokens[0]);
  }

  #closedBy<T>(closer: string, inside: T): T {
    this.#expect(closer);
    return inside;
  }

  #list<T>(closer: string, read: () => T): T[] {
    const items = [read()];
    while (this.#skip(',')) items.push(read());
    return this.#closedBy(closer, items);
  }

  get #power(): number {
    return entryOf(POWERS, this.#tokens[0] ?? '') ?? 0;
  }

  #expression(power: number): Query {
    let query = this.#start(this.#tokens.shift());
    while (this.#power > power) query = this.#continue(query, this.#tokens.shift()!);
    return query;
  }

  #json(text: string): Value {
    return loadJson(sourceOf(text, 'the JMESPath query'));
  }

  #name(token = ''): Value {
    return /^[a-z_]/i.test(token) ? token : /^".+/s.test(token) ? this.#json(token) : this.#fail(token || undefined);
  }

  #start(token: string | undefined): Query {
    if (token === '@') return itself;
    if (token === '(') return this.#closedBy(')', this.#expression(0));
    if (token === '!') return chain(this.#expression(POWERS['!']), (value) => !isTrue(value));
    if (token === '{') return this.#selectDict();
    if (token === '*')
      return chain((value) => (value instanceof PyDict ? value.values() : null), this.#projection(POWERS['*']));
    if (token === '[' && !/^(-?\d|:|\*\])/.test(this.#tokens.slice(0, 2).join(''))) return this.#selectList();
    if (token?.startsWith('[')) return this.#continue(itself, token);
    if (token && /^['`].+/s.test(token)) {
      const inside = token.slice(1, -1).replaceAll(`\\${token[0]}`, token[0]!);
      const literal =
        token.startsWith('`') && /^\s*([[{"\d-]|(true|false|null)\s*$)/.test(inside) ? this.#json(inside) : inside;
      return () => literal;
    }
    const name = this.#name(token);
    if (name === token && this.#skip('(')) return this.#call(token);
    return (value) => (value instanceof PyDict ? (value.get(name) ?? null) : null);
  }

  #continue(left: Query, token: string): Query {
    const power = entryOf(POWERS, token)!;
    if (token === '.') return chain(left, this.#afterDot(power));
    if (token === '[') return chain(left, this.#subscript());
    if (token === '[]') return chain(left, this.#projection(power, flattened));
    if (token === '[?') {
      const test = this.#closedBy(']', this.#expression(0));
      const passing = (list: Value[]): Value[] => list.filter((item) => isTrue(test(item)));
      return chain(left, this.#projection(power, passing));
    }
    const right = power < POWERS['[]'] ? this.#expression(power) : this.#fail(token);
    if (token === '|') return chain(left, right);
    const compare = entryOf(COMPARISONS, token);
    return (value) => {
      const first = left(value);
      if (compare) return compare(first, right(value));
      return isTrue(first) === (token === '||') ? first : right(value);
    };
  }

  #afterDot(power: number): Query {
    if (this.#skip('[')) return this.#selectList();
    if (this.#skip('{')) return this.#selectDict();
    return /^[a-z_"*]/i.test(this.#tokens[0] ?? '') ? this.#expression(power) : this.#fail(this.#tokens[0]);
  }

  /** What follows a projection is asked of each item that `pick` gives, and the answers that are null are dropped. */
  #projection(power: number, pick = (list: Value[]): Value[] => list): Query {
    const each = this.#power < POWERS['*'] ? itself : this.#skip('.') ? this.#afterDot(power) : this.#expression(power);
    return onList((list) =>
      pick(list)
        .map(each)
        .filter((item) => item !== null),
    );
  }

  #subscript(): Query {
    if (this.#skip('*')) {
      this.#expect(']');
      return this.#projection(POWERS['*']);
    }
    const bounds: (number | undefined)[] = [];
    do bounds.push(/^-?\d/.test(this.#tokens[0] ?? '') ? Number(this.#tokens.shift()) : undefined);
    while (bounds.length < 3 && this.#skip(':'));
    this.#expect(']');
    if (bounds.length > 1) return this.#projection(POWERS['*'], (list) => toList(sliceOf(list, ...bounds)));
    const index = bounds[0] ?? this.#fail(']');
    return onList((list) => list.at(index) ?? null);
  }

  #selectList(): Query {
    const items = this.#list(']', () => this.#expression(0));
    return (value) => (value === null ? null : items.map((item) => item(value)));
  }

  #selectDict(): Query {
    const entries = this.#list(
      '}',
      () => [this.#closedBy(':', this.#name(this.#tokens.shift())), this.#expression(0)] as const,
    );
    return (value) => (value === null ? null : new PyDict(entries.map(([key, item]) => [key, item(value)])));
  }

  #call(name: string): Query {
    const args = this.#list(')', (): Query => {
      if (!this.#skip('&')) return this.#expression(0);
      const reference = new Reference(this.#expression(0));
      return () => reference;
    });
    return (value) =>
      callFunction(
        name,
        args.map((arg) => arg(value)),
      );
  }
}

/** Answers a JMESPath query, as Salt's `json_query` does. */
export function search(query: string, data: Value): Value {
  return new Parser(query).parse()(data);
}
