import type { SourceLocation } from '../diagnostics/diagnostic.ts';
import type { Value } from './value.ts';

/** Where a key or a list item was written, and the earlier values that it replaced, oldest first. */
export interface Origin extends SourceLocation {
  readonly replaced?: readonly { readonly value: Value; readonly origin?: Origin }[];
}

/** The origins of a list's items, by index. A dict keeps those of its keys itself. */
export const itemOrigins = new WeakMap<readonly Value[], readonly (Origin | undefined)[]>();
