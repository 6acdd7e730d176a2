import { QctlError } from '../diagnostics/diagnostic.ts';
import { entryOf } from './signature.ts';
import { PyObject, type Value } from './value.ts';

export class PyRange extends PyObject {
  readonly typeName = 'range';

  constructor(
    readonly start: number,
    readonly stop: number,
    readonly step: number,
  ) {
    super();
    if (step === 0) throw new QctlError('the step of a range or a slice cannot be zero');
  }

  override length(): number {
    return Math.max(0, Math.ceil((this.stop - this.start) / this.step));
  }

  override iterate(): number[] {
    return Array.from({ length: this.length() }, (_, i) => this.start + i * this.step);
  }

  override item(key: Value): Value | undefined {
    const index = typeof key === 'number' || typeof key === 'boolean' ? Number(key) : Infinity;
    if (index >= this.length() || index < -this.length()) return undefined;
    return this.start + (index < 0 ? index + this.length() : index) * this.step;
  }

  override attribute(name: string): Value | undefined {
    return entryOf({ start: this.start, stop: this.stop, step: this.step }, name);
  }

  override truthy(): boolean {
    return this.length() > 0;
  }

  override equals(other: Value): boolean {
    return other instanceof PyRange && this.iterate().join() === other.iterate().join();
  }

  override toData(): Value {
    return this.iterate();
  }

  override repr(): string {
    return `range(${this.start}, ${this.stop}${this.step === 1 ? '' : `, ${this.step}`})`;
  }
}
