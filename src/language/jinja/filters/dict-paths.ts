import { truthy } from '../../../base/python/compare.ts';
import { PyDict } from '../../../base/python/dict.ts';
import { sequenceItems, toList } from '../../../base/python/iterate.ts';
import { update } from '../../../base/python/methods/dict.ts';
import { extend } from '../../../base/python/methods/list.ts';
import { str } from '../../../base/python/repr.ts';
import {
  anything,
  asDict,
  flag,
  NO_KEYWORDS,
  plain,
  takes,
  text,
  withDefault,
  wrongType,
  type Table,
} from '../../../base/python/signature.ts';
import { requireDefined, type Value } from '../../../base/python/value.ts';
import { traverse } from '../../traverse.ts';
import type { Filter } from './index.ts';

const delimiter = withDefault(text, ':');

/** Changes the value at a path such as `a:b:c` in place, making the dicts on the way. */
function changing(change: (old: Value, value: Value) => Value): Filter {
  return takes({ keys: text, value: anything, delimiter, ordered_dict: flag }, (root, args) => {
    const path = args.keys.split(args.delimiter);
    const last = path.pop()!;
    let dict = asDict(root);
    for (const key of path) {
      if (!(dict.get(key) instanceof PyDict)) dict.set(key, new PyDict());
      dict = asDict(dict.get(key)!);
    }
    dict.set(last, change(dict.get(last) ?? null, args.value));
    return root;
  });
}

function extended(old: Value, items: Value): Value {
  const list = old ?? [];
  if (!Array.isArray(list)) throw wrongType(list, 'a list at the last key');
  extend(list, items);
  return list;
}

function toEntries(data: Value): Value {
  const pairs = data instanceof PyDict ? data : Array.isArray(data) ? data.entries() : undefined;
  if (!pairs) throw wrongType(data, 'a dict or a list');
  return [...pairs].map(([key, value]) => new PyDict().set('key', key).set('value', value));
}

/** As in jq, an entry's fields may be written in any case, and `name` serves for `key`. */
function fromEntries(entries: Value): Value {
  const dict = new PyDict();
  for (const entry of toList(entries)) {
    const fields = new Map([...asDict(entry)].map(([field, value]) => [str(field).toLowerCase(), value]));
    const key = [fields.get('key'), fields.get('name')].find(truthy);
    if (key !== undefined) dict.set(key, fields.get('value') ?? null);
  }
  return dict;
}

export const DICT_PATH_FILTERS: Table<Filter> = {
  append_dict_key_value: changing((old, value) => extended(old, [value])),
  extend_dict_key_value: changing(extended),
  from_entries: plain(fromEntries),
  set_dict_key_value: changing((_, value) => value),
  to_entries: plain(toEntries),
  traverse: takes({ key: anything, default: withDefault(anything, null), delimiter }, (value, args) => {
    requireDefined(value);
    const found = traverse(value, sequenceItems(args.key)?.map(str) ?? str(args.key), args.delimiter);
    return found === undefined ? args.default : found;
  }),
  update_dict_key_value: changing((old, value) => update(asDict(old ?? new PyDict()), [value], NO_KEYWORDS)),
};
