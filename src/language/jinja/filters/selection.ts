import { QctlError } from '../../../base/diagnostics/diagnostic.ts';
import { truthy } from '../../../base/python/compare.ts';
import { iterate, PyIterator, toList } from '../../../base/python/iterate.ts';
import { attributeOf } from '../../../base/python/methods/index.ts';
import { anything, flag, optional, takes, text, withDefault, type Table } from '../../../base/python/signature.ts';
import { PyObject, type Value } from '../../../base/python/value.ts';
import type { CallSite } from '../lookup.ts';
import { explainMissing } from '../missing.ts';
import { applyTest } from '../tests.ts';
import { Undefined } from '../undefined.ts';
import { applyFilter, filterWaits, type Filter, type WaitingFilter } from './index.ts';

/** Reads a path such as `net.vm` or `0.name` from an item; with no path, gives the item itself. */
export function getter(site: CallSite, path: Value | undefined, fallback?: Value): (item: Value) => Value {
  const written = typeof path === 'string' ? path.split('.') : path === undefined || path === null ? [] : [path];
  const keys = written.map((key) => (typeof key === 'string' && /^\d+$/.test(key) ? Number(key) : key));
  return (item) =>
    keys.reduce((holder, key) => {
      const found = site.item(holder, key);
      return found instanceof Undefined && fallback !== undefined ? fallback : found;
    }, item);
}

/** These filters take any false value, None too, for an empty sequence. */
function* eachOf(value: Value): Iterable<Value> {
  if (truthy(value)) yield* iterate(value);
}

function* mapped(value: Value, change: (item: Value) => Value): Iterable<Value> {
  for (const item of eachOf(value)) yield change(item);
}

function selector(keep: boolean, byAttribute: boolean): Filter {
  return (value, args, keywords, site) => {
    const get = getter(site, byAttribute ? anything(args[0], 'attribute') : undefined);
    const [test, ...rest] = args.slice(byAttribute ? 1 : 0);
    const name = test === undefined ? undefined : text(test, 'test');
    function* selected(): Iterable<Value> {
      for (const item of eachOf(value)) {
        if ((name === undefined ? truthy(get(item)) : applyTest(name, get(item), rest, keywords)) === keep) yield item;
      }
    }
    return new PyIterator(selected());
  };
}

const mapAttribute: Filter = takes(
  { attribute: anything, default: optional(anything) },
  (value, args, site) => new PyIterator(mapped(value, getter(site, args.attribute, args.default))),
);

async function mapWaiting(value: Value, apply: (item: Value) => Value | Promise<Value>): Promise<Value> {
  const results: Value[] = [];
  for (const item of truthy(value) ? toList(value) : []) results.push(await apply(item));
  return new PyIterator(results);
}

const map: WaitingFilter = (value, args, keywords, site) => {
  if (args.length === 0) return mapAttribute(value, args, keywords, site);
  const name = text(args[0], 'filter');
  const apply = (item: Value): Value | Promise<Value> => applyFilter(name, item, args.slice(1), keywords, site);
  if (filterWaits(name) || name === 'map' || name === 'method_call') return mapWaiting(value, apply);
  return new PyIterator(mapped(value, (item) => apply(item) as Value));
};

const orDefault: Filter = takes({ default_value: withDefault(anything, ''), boolean: flag }, (value, args) =>
  value instanceof Undefined || (args.boolean && !truthy(value)) ? args.default_value : value,
);

export const SELECTION_FILTERS: Table<WaitingFilter> = {
  attr: takes({ name: text }, (value, { name }, site) => {
    const found = attributeOf(value, name);
    return found === undefined ? site.missing(() => explainMissing(value, name)) : found;
  }),
  d: orDefault,
  default: orDefault,
  map,
  method_call(value, [name, ...args], keywords) {
    const method = attributeOf(value, text(name, 'f_name'));
    if (method === undefined) return null;
    if (method instanceof PyObject && method.call) return method.call(args, keywords);
    throw new QctlError(`'${text(name)}' is not a method`);
  },
  reject: selector(false, false),
  rejectattr: selector(false, true),
  select: selector(true, false),
  selectattr: selector(true, true),
};
