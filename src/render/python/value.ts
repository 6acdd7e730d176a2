import type { PyDict } from './dict.ts';

/**
 * A Python value. None is `null`, a list is an array and bytes are a `Uint8Array`. A `number` is always an int,
 * and an int beyond the safe range is a `bigint`.
 */
export type Value =
  null | boolean | number | bigint | string | PyFloat | Uint8Array | Value[] | PyTuple | PyDict | PyObject;

export class PyFloat {
  constructor(readonly value: number) {}
}

export class PyTuple {
  constructor(readonly items: readonly Value[]) {}
}

export type Keywords = ReadonlyMap<string, Value>;

/** Any other Python object. A template reaches only what these methods hand out, never a JavaScript property. */
export abstract class PyObject {
  abstract readonly typeName: string;

  attribute?(name: string): Value | undefined;
  item?(key: Value): Value | undefined;
  /** Attribute and item names, to suggest a near one. */
  names?(): Iterable<string>;
  iterate?(): Iterable<Value>;
  call?(args: readonly Value[], keywords: Keywords): Value | Promise<Value>;
  /** The plain data that stands for this object in output. */
  toData?(): Value;

  truthy(): boolean {
    return true;
  }

  equals(other: Value): boolean {
    return other === this;
  }

  repr(): string {
    return `<${this.typeName} object>`;
  }

  str(): string {
    return this.repr();
  }
}

export class PyFunction extends PyObject {
  readonly typeName = 'function';

  constructor(
    readonly name: string,
    private readonly body: (args: readonly Value[], keywords: Keywords) => Value | Promise<Value>,
  ) {
    super();
  }

  override call(args: readonly Value[], keywords: Keywords): Value | Promise<Value> {
    return this.body(args, keywords);
  }

  override repr(): string {
    return `<function ${this.name}>`;
  }
}
