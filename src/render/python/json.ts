import type { Source } from '../source.ts';
import type { Value } from './value.ts';

export interface JsonOptions {
  readonly indent?: number | string;
  readonly sortKeys?: boolean;
  /** True unless set, as in Python. */
  readonly ensureAscii?: boolean;
  readonly separators?: readonly [item: string, key: string];
}

export function dumpJson(_value: Value, _options: JsonOptions = {}): string {
  throw new Error('not built yet');
}
export function loadJson(_source: Source): Value {
  throw new Error('not built yet');
}
