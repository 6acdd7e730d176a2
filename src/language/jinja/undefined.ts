import { QctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import { PyObject, type Value } from '../../base/python/value.ts';

/** Placed where the name was looked up, which may be far from where its value is needed. */
export class UndefinedError extends QctlError {
  usePlaced = false;
}

/** Jinja's Undefined: it can be tested, defaulted and passed on. A lenient one is also empty and false. */
export class Undefined extends PyObject {
  readonly typeName: string;

  /** Most are only tested, so the explanation is worked out when it is needed. */
  constructor(
    readonly explain: () => Diagnostic,
    private readonly lenient: boolean,
  ) {
    super();
    this.typeName = lenient ? 'Undefined' : 'StrictUndefined';
  }

  override require(): never {
    const { message, ...details } = this.explain();
    throw new UndefinedError(message, details);
  }

  #ifLenient<T>(result: T): T {
    return this.lenient ? result : this.require();
  }

  override attribute(): never {
    this.require();
  }

  override item(): never {
    this.require();
  }

  override call(): never {
    this.require();
  }

  override operate(): never {
    this.require();
  }

  override compare(): never {
    this.require();
  }

  override toData(): never {
    this.require();
  }

  override iterate(): Value[] {
    return this.#ifLenient([]);
  }

  override length(): number {
    return this.#ifLenient(0);
  }

  override truthy(): boolean {
    return this.#ifLenient(false);
  }

  override equals(other: Value): boolean {
    return this.#ifLenient(other instanceof Undefined && other.#ifLenient(true));
  }

  override hashKey(): string {
    return this.#ifLenient(super.hashKey());
  }

  override str(): string {
    return this.#ifLenient('');
  }

  override repr(): string {
    return 'Undefined';
  }
}
