import { QctlError, type SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { PyDict } from '../../base/python/dict.ts';
import { itemOrigins } from '../../base/python/origin.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';

/** A value in a test file. Each way to read it fails with its place. */
export class Field {
  readonly location: SourceLocation;

  constructor(
    readonly name: string,
    readonly value: Value,
    { file, line, column }: SourceLocation,
  ) {
    // No excerpt, as the line may hold a secret.
    this.location = { file, line, column };
  }

  fail(message: string, hint?: string): never {
    throw new QctlError(message, { location: this.location, hint });
  }

  text(): string {
    if (this.value === null || this.value === '') this.fail(`'${this.name}' is empty`);
    if (typeof this.value === 'string') return this.value;
    return this.fail(`'${this.name}' must be text`, 'If this is text, put it in quotes.');
  }

  /** One text, or a list of them. */
  texts(): string[] {
    return this.several().map((item) => item.text());
  }

  /** One value counts as a list of one. */
  several(): Field[] {
    return Array.isArray(this.value) ? this.items() : [this];
  }

  flag(): boolean {
    return typeof this.value === 'boolean' ? this.value : this.fail(`'${this.name}' must be true or false`);
  }

  items(): Field[] {
    const { value } = this;
    if (!Array.isArray(value)) return this.fail(`'${this.name}' must be a list`, "Start each item with '- '.");
    if (value.length === 0) this.fail(`'${this.name}' is empty`);
    return value.map((item, index) => new Field(this.name, item, itemOrigins.get(value)?.[index] ?? this.location));
  }

  /** `shape` says what belongs there. */
  mapping(shape: string): PyDict {
    return this.value instanceof PyDict ? this.value : this.fail(`'${this.name}' must hold ${shape}`);
  }

  entries(shape: string): Field[] {
    const mapping = this.mapping(shape);
    return [...mapping].map(([key, value]) => new Field(str(key), value, mapping.originOf(key) ?? this.location));
  }

  /** `what` names the mapping in a message. */
  keys<Key extends string>(what: string, known: readonly Key[]): Partial<Record<Key, Field>> {
    const all = `Its keys are: ${known.join(', ')}.`;
    if (this.value === null) return {};
    if (!(this.value instanceof PyDict)) this.fail(`${what} must hold 'key: value' lines`, all);
    const fields = this.entries(what);
    const odd = fields.find(({ name }) => !known.includes(name as Key));
    odd?.fail(`${what} has no key '${odd.name}'`, didYouMean(odd.name, known) ?? all);
    return Object.fromEntries(fields.map((field) => [field.name, field])) as Partial<Record<Key, Field>>;
  }
}
