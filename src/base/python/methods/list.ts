import { QctlError } from '../../diagnostics/diagnostic.ts';
import { equals } from '../compare.ts';
import { sorted, toList } from '../iterate.ts';
import { checkItemCount } from '../limits.ts';
import { repr } from '../repr.ts';
import {
  anything,
  flag,
  integer,
  NO_KEYWORDS,
  optional,
  plain,
  takes,
  withDefault,
  wrongType,
  type Builtin,
  type Table,
} from '../signature.ts';
import { PyObject, type Value } from '../value.ts';

function indexIn(items: readonly Value[], sought: Value, start = 0, stop = items.length): number {
  const at = items.slice(start, stop).findIndex((item) => equals(item, sought));
  if (at < 0) throw new QctlError(`${repr(sought)} is not in list`);
  return at + (start < 0 ? Math.max(0, start + items.length) : start);
}

function keyOf(key: Value, item: Value): Value {
  const result = key instanceof PyObject ? key.call?.([item], NO_KEYWORDS) : undefined;
  if (result instanceof Promise) result.catch(() => undefined);
  else if (result !== undefined) return result;
  throw wrongType(key, 'a macro or method that calls no Salt function', 'key');
}

export function extend(list: Value[], items: Value): null {
  for (const item of toList(items)) checkItemCount(list.push(item));
  return null;
}

export const TUPLE_METHODS: Table<Builtin<readonly Value[]>> = {
  count: takes({ value: anything }, (self, { value }) => self.filter((item) => equals(item, value)).length),
  index: takes({ value: anything, start: optional(integer), stop: optional(integer) }, (self, { value, start, stop }) =>
    indexIn(self, value, start, stop),
  ),
};

export const LIST_METHODS: Table<Builtin<Value[]>> = {
  ...TUPLE_METHODS,
  append: takes({ object: anything }, (self, { object }) => extend(self, [object])),
  clear: plain((self) => {
    self.length = 0;
    return null;
  }),
  copy: plain((self) => self.slice()),
  extend: takes({ iterable: anything }, (self, { iterable }) => extend(self, iterable)),
  insert: takes({ index: integer, object: anything }, (self, { index, object }) => {
    self.splice(index, 0, object);
    return null;
  }),
  pop: takes({ index: withDefault(integer, -1) }, (self, { index }) => {
    if (self.at(index) !== undefined) return self.splice(index, 1)[0]!;
    throw new QctlError(self.length > 0 ? 'pop index out of range' : 'pop from empty list');
  }),
  remove: takes({ value: anything }, (self, { value }) => {
    self.splice(indexIn(self, value), 1);
    return null;
  }),
  reverse: plain((self) => {
    self.reverse();
    return null;
  }),
  sort: takes({ key: optional(anything), reverse: flag }, (self, { key, reverse }) => {
    const inOrder = sorted(self, (item) => (key === undefined ? item : keyOf(key, item)), reverse);
    inOrder.forEach((item, i) => (self[i] = item));
    return null;
  }),
};
