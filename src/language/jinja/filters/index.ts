import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../../base/diagnostics/near-name.ts';
import { calling, entryOf, type Builtin, type Table } from '../../../base/python/signature.ts';
import type { Keywords, Value } from '../../../base/python/value.ts';
import { filtered } from '../derived.ts';
import type { CallSite } from '../lookup.ts';
import { Markup } from '../markup.ts';
import { COLLECTION_FILTERS } from './collections.ts';
import { COMBINATION_FILTERS } from './combinations.ts';
import { CONVERSION_FILTERS } from './conversions.ts';
import { DICT_PATH_FILTERS } from './dict-paths.ts';
import { DIGEST_FILTERS } from './digests.ts';
import { HTML_FILTERS } from './html.ts';
import { MACHINE_FILTERS } from './machine.ts';
import { NETWORK_FILTERS } from './network.ts';
import { NUMBER_FILTERS } from './numbers.ts';
import { ON_DEMAND_FILTERS } from './on-demand.ts';
import { RANDOM_FILTERS } from './random.ts';
import { REGEX_FILTERS } from './regex.ts';
import { SELECTION_FILTERS } from './selection.ts';
import { SEQUENCE_FILTERS } from './sequences.ts';
import { SERIALIZER_FILTERS } from './serializers.ts';
import { TEXT_FILTERS } from './text.ts';

export type Filter = Builtin<Value, CallSite>;
export type WaitingFilter = Builtin<Value, CallSite, Value | Promise<Value>>;

const WAITING_FILTERS: Table<WaitingFilter> = {
  ...DIGEST_FILTERS,
  ...MACHINE_FILTERS,
  ...ON_DEMAND_FILTERS,
  ...RANDOM_FILTERS,
};

const FILTERS: Table<WaitingFilter> = {
  ...COLLECTION_FILTERS,
  ...COMBINATION_FILTERS,
  ...CONVERSION_FILTERS,
  ...DICT_PATH_FILTERS,
  ...HTML_FILTERS,
  ...NETWORK_FILTERS,
  ...NUMBER_FILTERS,
  ...REGEX_FILTERS,
  ...SELECTION_FILTERS,
  ...SEQUENCE_FILTERS,
  ...SERIALIZER_FILTERS,
  ...TEXT_FILTERS,
  ...WAITING_FILTERS,
};

const UNSUPPORTED: Table<string> = {
  http_query: 'Fetch the file with a state, such as file.managed.',
  dns_check: "Ask the machine, as with salt['cmd.run']('getent hosts NAME').",
};

/** Other filters see a Markup as a plain string. */
const SEES_MARKUP = new Set(['e', 'escape', 'd', 'default', 'string', 'format', 'pprint']);
const KEEPS_MARKUP = new Set(['capitalize', 'center', 'indent', 'lower', 'reverse', 'trim', 'truncate', 'upper']);

export const hasFilter = (name: string): boolean => Object.hasOwn(FILTERS, name);
export const filterWaits = (name: string): boolean => Object.hasOwn(WAITING_FILTERS, name);

export function findFilter(name: string): WaitingFilter {
  const filter = entryOf(FILTERS, name);
  if (filter) return filter;
  const instead = entryOf(UNSUPPORTED, name);
  if (instead) throw new QctlError(`qctl does not support the filter '${name}'`, { hint: instead });
  throw new QctlError(`there is no filter named '${name}'`, { hint: didYouMean(name, Object.keys(FILTERS)) });
}

export function applyFilter(
  name: string,
  value: Value,
  args: readonly Value[],
  keywords: Keywords,
  site: CallSite,
): Value | Promise<Value> {
  const marked = value instanceof Markup && !SEES_MARKUP.has(name);
  const result = filtered(site.frame, value, [args, keywords], () =>
    calling(`the filter '${name}'`, () => findFilter(name)(marked ? value.text : value, args, keywords, site)),
  );
  return marked && typeof result === 'string' && KEEPS_MARKUP.has(name) ? new Markup(result) : result;
}
