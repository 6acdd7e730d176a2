import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { equals, order } from '../../../base/python/compare.ts';
import { iterate, lengthOf, PyIterator, sorted, toList } from '../../../base/python/iterate.ts';
import { checkItemCount } from '../../../base/python/limits.ts';
import { pairsOf } from '../../../base/python/methods/dict.ts';
import { sumOf } from '../../../base/python/operators.ts';
import { str } from '../../../base/python/repr.ts';
import {
  anything,
  ArgumentError,
  asDict,
  flag,
  integer,
  optional,
  plain,
  takes,
  text,
  withDefault,
  type Table,
} from '../../../base/python/signature.ts';
import { joinTexts, reversed } from '../../../base/python/strings.ts';
import { itemOf } from '../../../base/python/subscript.ts';
import { NamedTuple, type Value } from '../../../base/python/value.ts';
import type { CallSite } from '../lookup.ts';
import { escapeHtml, Markup } from '../markup.ts';
import { Undefined } from '../undefined.ts';
import type { Filter } from './index.ts';
import { getter } from './selection.ts';

const attribute = optional(anything);

export const folded = (value: Value, caseSensitive: boolean): Value =>
  typeof value === 'string' && !caseSensitive ? value.toLowerCase() : value;

/** Salt's `min` and `max` mind case and take no arguments. Given some, these are Jinja's. */
function extreme(sign: 1 | -1): Filter {
  return takes({ case_sensitive: optional(flag), attribute }, (value, args, site) => {
    const pick = getter(site, args.attribute);
    const key = (item: Value): Value => folded(pick(item), args.case_sensitive ?? args.attribute === undefined);
    const items = toList(value);
    if (items.length === 0) throw new ArgumentError('got an empty sequence');
    return items.reduce((best, item) => (sign * order(key(item), key(best)) > 0 ? item : best));
  });
}

const sort: Filter = takes({ reverse: flag, case_sensitive: flag, attribute }, (value, args, site) => {
  const paths = typeof args.attribute === 'string' ? args.attribute.split(',') : [args.attribute];
  const getters = paths.map((path) => getter(site, path));
  return sorted(toList(value), (item) => getters.map((get) => folded(get(item), args.case_sensitive)), args.reverse);
});

const dictsort: Filter = takes({ case_sensitive: flag, by: withDefault(text, 'key'), reverse: flag }, (value, args) => {
  const part = ['key', 'value'].indexOf(args.by);
  if (part < 0) throw new ArgumentError("sorts by either 'key' or 'value'");
  return sorted(pairsOf(asDict(value)), (pair) => folded(itemOf(pair, part)!, args.case_sensitive), args.reverse);
});

const groupby: Filter = takes(
  { attribute: anything, default: optional(anything), case_sensitive: flag },
  (value, args, site) => {
    const get = getter(site, args.attribute, args.default);
    const key = (item: Value): Value => folded(get(item), args.case_sensitive);
    const groups: Value[][] = [];
    for (const item of sorted(toList(value), key)) {
      const last = groups.at(-1);
      if (last && equals(key(last[0]!), key(item))) last.push(item);
      else groups.push([item]);
    }
    return groups.map((list) => new NamedTuple(new Map(Object.entries({ grouper: get(list[0]!), list }))));
  },
);

function* batches(value: Value, size: number, filler?: Value): Iterable<Value[]> {
  let batch: Value[] = [];
  for (const item of iterate(value)) {
    if (batch.length === size) {
      yield batch;
      batch = [];
    }
    batch.push(item);
  }
  if (batch.length === 0) return;
  while (filler !== undefined && batch.length < size) checkItemCount(batch.push(filler));
  yield batch;
}

function* columns(value: Value, count: number, filler?: Value): Iterable<Value[]> {
  if (count === 0) throw new QctlError('cannot cut a sequence into 0 slices');
  const items = toList(value);
  const [size, longer] = [Math.floor(items.length / count), items.length % count];
  for (let i = 0; i < count; i++) {
    const column = items.splice(0, i < longer ? size + 1 : size);
    yield filler !== undefined && i >= longer ? [...column, filler] : column;
  }
}

function orMissing(item: Value | undefined, which: string, site: CallSite): Value {
  return item === undefined ? site.missing(`there is no ${which} item, as the sequence is empty`) : item;
}

export const SEQUENCE_FILTERS: Table<Filter> = {
  batch: takes(
    { linecount: integer, fill_with: optional(anything) },
    (value, args) => new PyIterator(batches(value, args.linecount, args.fill_with)),
  ),
  count: plain(lengthOf),
  dictsort,
  first: plain((value, site) => {
    const [first] = iterate(value);
    return orMissing(first, 'first', site);
  }),
  groupby,
  items: plain((value) => new PyIterator(value instanceof Undefined ? [] : pairsOf(asDict(value)))),
  join: takes({ d: withDefault(anything, ''), attribute }, (value, args, site) => {
    const items = toList(value).map(getter(site, args.attribute));
    const marked = site.frame.autoescape && [args.d, ...items].some((item) => item instanceof Markup);
    if (!marked) return joinTexts(items.map(str), str(args.d));
    return new Markup(
      joinTexts(
        items.map((item) => escapeHtml(item).text),
        escapeHtml(args.d).text,
      ),
    );
  }),
  last: plain((value, site) => orMissing(toList(value).at(-1), 'last', site)),
  length: plain(lengthOf),
  list: plain(toList),
  max: extreme(1),
  min: extreme(-1),
  reverse: plain((value) => {
    if (typeof value === 'string') return reversed(value);
    const items = toList(value).reverse();
    return value instanceof PyIterator ? items : new PyIterator(items);
  }),
  slice: takes(
    { slices: integer, fill_with: optional(anything) },
    (value, args) => new PyIterator(columns(value, args.slices, args.fill_with)),
  ),
  sort,
  sorted_ignorecase: plain((value) => sorted(toList(value), (item) => text(item).toLowerCase())),
  sum: takes({ attribute, start: withDefault(anything, 0) }, (value, args, site) =>
    sumOf(toList(value).map(getter(site, args.attribute)), args.start),
  ),
};
