import { encode } from '../../../base/python/codecs.ts';
import { optional, takes, text, type Table } from '../../../base/python/signature.ts';
import type { WaitingFilter } from './index.ts';

/** Filters that load a library when they are first used. */
export const ON_DEMAND_FILTERS: Table<WaitingFilter> = {
  json_query: takes({ expr: text }, async (value, { expr }) =>
    (await import('../../jmespath/search.ts')).search(expr, value),
  ),
  to_bytes: takes({ encoding: optional(text), errors: optional(text) }, (value, { encoding, errors }) =>
    value instanceof Uint8Array ? value : encode(text(value), encoding, errors),
  ),
};
