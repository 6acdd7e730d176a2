import { order } from '../../base/python/compare.ts';
import { hashKey } from '../../base/python/dict.ts';
import { contains, lengthOf } from '../../base/python/iterate.ts';
import { attributeOf } from '../../base/python/methods/index.ts';
import { operate } from '../../base/python/operators.ts';
import { repr, str } from '../../base/python/repr.ts';
import { itemOf } from '../../base/python/subscript.ts';
import { PyObject, PyTuple, type Value } from '../../base/python/value.ts';

const ENTITIES: Readonly<Record<string, string>> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&#34;',
  "'": '&#39;',
};

/** A string that is not to be escaped again, as `escape` and `safe` give it. */
export class Markup extends PyObject {
  readonly typeName = 'Markup';

  constructor(readonly text: string) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return attributeOf(this.text, name);
  }

  override item(key: Value): Value | undefined {
    const character = itemOf(this.text, key);
    return character === undefined ? undefined : new Markup(str(character));
  }

  override iterate(): Iterable<Value> {
    return this.text;
  }

  override length(): number {
    return lengthOf(this.text);
  }

  override contains(item: Value): boolean {
    return contains(this.text, item);
  }

  override operate(operator: string, other: Value, reflected: boolean): Value | undefined {
    const isText = (value: Value): boolean => typeof unmarked(value) === 'string';
    const safe = (value: Value): Value => (isText(value) ? escapeHtml(value).text : value);
    if (operator === '+' && isText(other)) {
      return new Markup(str(reflected ? operate('+', safe(other), this.text) : operate('+', this.text, safe(other))));
    }
    if (operator !== '*' && (operator !== '%' || reflected)) return undefined;
    const operand = other instanceof PyTuple ? new PyTuple(other.items.map(safe)) : safe(other);
    return new Markup(str(operate(operator, this.text, operand)));
  }

  override compare(other: Value): number {
    return order(this.text, unmarked(other));
  }

  override equals(other: Value): boolean {
    return this.text === unmarked(other);
  }

  override truthy(): boolean {
    return this.text !== '';
  }

  override hashKey(): string {
    return hashKey(this.text);
  }

  override toData(): string {
    return this.text;
  }

  override str(): string {
    return this.text;
  }

  override repr(): string {
    return `Markup(${repr(this.text)})`;
  }
}

export function unmarked(value: Value): Value {
  return value instanceof Markup ? value.text : value;
}

export function escapeHtml(value: Value): Markup {
  return value instanceof Markup ? value : new Markup(str(value).replace(/[&<>"']/g, (one) => ENTITIES[one]!));
}
