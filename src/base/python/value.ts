import type { SourceLocation } from '../diagnostics/diagnostic.ts';
import type { PyDict } from './dict.ts';

/**
 * A Python value. None is `null`, a list is an array and bytes are a `Uint8Array`. A `number` is always an int,
 * and an int beyond the safe range is a `bigint`.
 */
export type Value =
  null | boolean | number | bigint | string | PyFloat | Uint8Array | Value[] | PyTuple | PyDict | PyObject;

/** An int in its one right form: a `number` wherever that is exact. */
export function toInt(value: bigint): number | bigint {
  const small = Number(value);
  return Number.isSafeInteger(small) ? small : value;
}

export class PyFloat {
  constructor(readonly value: number) {}
}

export class PyTuple {
  constructor(readonly items: readonly Value[]) {}
}

/** A tuple whose items can also be read as attributes. */
export class NamedTuple extends PyTuple {
  constructor(readonly fields: ReadonlyMap<string, Value>) {
    super([...fields.values()]);
  }
}

export type Keywords = ReadonlyMap<string, Value>;

/** Where in a template a call is written. It is worked out only when asked for. */
export type LocateCall = () => SourceLocation;

type FunctionBody = (args: readonly Value[], keywords: Keywords, site?: LocateCall) => Value | Promise<Value>;

/** Any other Python object. A template reaches only what these methods hand out, never a JavaScript property. */
export abstract class PyObject {
  abstract readonly typeName: string;

  attribute?(name: string): Value | undefined;
  item?(key: Value): Value | undefined;
  /** Attribute and item names, to suggest a near one. */
  names?(): Iterable<string>;
  iterate?(): Iterable<Value>;
  call?(args: readonly Value[], keywords: Keywords, site?: LocateCall): Value | Promise<Value>;
  length?(): number;
  contains?(item: Value): boolean;
  /** Python's `__add__` and the like; `reflected` when this object is on the right. */
  operate?(operator: string, other: Value, reflected: boolean): Value | undefined;
  /** Below, at or above zero; NaN where neither comes first, and nothing where the two have no order. */
  compare?(other: Value): number | undefined;
  /** Throws if this object only stands in for a value that is missing. */
  require?(): void;
  /** The plain data that stands for this object in output. */
  toData?(): Value;

  truthy(): boolean {
    return true;
  }

  equals(other: Value): boolean {
    return other === this;
  }

  /** The text that a dict files this object under. */
  hashKey(): string {
    return `\0o${this.repr()}`;
  }

  repr(): string {
    return `<${this.typeName} object>`;
  }

  str(): string {
    return this.repr();
  }
}

/** Where a value is undefined, that is the error to give, rather than one about its type. */
export function requireDefined(value: Value): void {
  if (value instanceof PyObject) value.require?.();
}

export class PyFunction extends PyObject {
  readonly typeName = 'function';

  constructor(
    readonly name: string,
    private readonly body: FunctionBody,
    /** The value whose method this is. */
    readonly self?: unknown,
  ) {
    super();
  }

  override call(args: readonly Value[], keywords: Keywords, site?: LocateCall): Value | Promise<Value> {
    return this.body(args, keywords, site);
  }

  override repr(): string {
    return `<function ${this.name}>`;
  }
}
