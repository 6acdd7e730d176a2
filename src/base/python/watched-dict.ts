import { PyDict } from './dict.ts';
import type { Value } from './value.ts';

/** A shallow copy of a dict that tells which key is read, or `undefined` where all of it is. */
export class WatchedDict extends PyDict {
  constructor(
    dict: PyDict,
    private readonly onRead: (key?: Value) => void,
  ) {
    super();
    for (const [key, value] of dict) this.set(key, value, dict.originOf(key));
  }

  override get size(): number {
    this.onRead();
    return super.size;
  }

  override has(key: Value): boolean {
    this.onRead(key);
    return super.has(key);
  }

  override get(key: Value): Value | undefined {
    this.onRead(key);
    return super.get(key);
  }

  override delete(key: Value): boolean {
    this.onRead(key);
    return super.delete(key);
  }

  override clear(): void {
    this.onRead();
    super.clear();
  }

  override forEach(visit: Parameters<PyDict['forEach']>[0]): void {
    this.onRead();
    super.forEach(visit);
  }

  override firstKey(): Value | undefined {
    this.onRead();
    return super.firstKey();
  }

  override keys(): Value[] {
    this.onRead();
    return super.keys();
  }

  override values(): Value[] {
    this.onRead();
    return super.values();
  }

  override copy(): PyDict {
    return new WatchedDict(super.copy(), this.onRead);
  }

  override [Symbol.iterator](): Iterator<[Value, Value]> {
    this.onRead();
    return super[Symbol.iterator]();
  }
}
