import { QctlError } from '../../diagnostics/diagnostic.ts';
import { didYouMean } from '../../diagnostics/near-name.ts';
import { PyDict } from '../dict.ts';
import { contains, iterate, iterateDict, toList, unpack } from '../iterate.ts';
import { repr, str } from '../repr.ts';
import { PySet } from '../set.ts';
import { anything, ArgumentError, ifGiven, plain, takes, withDefault, type Builtin, type Table } from '../signature.ts';
import { PyObject, PyTuple, type Keywords, type Value } from '../value.ts';

export function pairsOf(dict: PyDict): PyTuple[] {
  return Array.from(dict, (pair) => new PyTuple(pair));
}

/** What `keys()`, `values()` and `items()` give: it follows the dict as that changes. */
class DictView extends PyObject {
  readonly typeName: string;

  constructor(
    private readonly dict: PyDict,
    private readonly part: 'keys' | 'values' | 'items',
  ) {
    super();
    this.typeName = `dict_${part}`;
  }

  override iterate(): Iterable<Value> {
    return iterateDict(this.dict, (pair) =>
      this.part === 'items' ? new PyTuple(pair) : pair[this.part === 'keys' ? 0 : 1],
    );
  }

  override length(): number {
    return this.dict.size;
  }

  override truthy(): boolean {
    return this.dict.size > 0;
  }

  override contains(item: Value): boolean {
    return contains(this.part === 'keys' ? this.dict : toList(this), item);
  }

  override equals(other: Value): boolean {
    if (this.part === 'values' || !(other instanceof DictView || other instanceof PySet)) return other === this;
    return other.length() === this.length() && toList(this).every((item) => other.contains(item));
  }

  override operate(operator: string, other: Value, reflected: boolean): Value | undefined {
    if (operator !== '-' || this.part === 'values') return undefined;
    const [mine, theirs] = [new PySet(this.iterate()), new PySet(iterate(other))];
    return reflected ? theirs.difference(mine) : mine.difference(theirs);
  }

  override toData(): Value {
    return toList(this);
  }

  override repr(): string {
    return `${this.typeName}(${repr(toList(this))})`;
  }
}

/** Python's `dict.update`. Keys that come from a dict keep their origins. */
export function update(dict: PyDict, args: readonly Value[], keywords: Keywords): PyDict {
  if (args.length > 1) throw new ArgumentError(`takes at most 1 argument, but got ${args.length}`);
  const [from = []] = args;
  if (from instanceof PyDict) for (const [key, value] of from) dict.set(key, value, from.originOf(key));
  else for (const [key, value] of toList(from).map((pair) => unpack(pair, 2))) dict.set(key!, value!);
  for (const [key, value] of keywords) dict.set(key, value);
  return dict;
}

const orNone = withDefault(anything, null);

export const DICT_METHODS: Table<Builtin<PyDict>> = {
  clear: plain((self) => {
    self.clear();
    return null;
  }),
  copy: plain((self) => self.copy()),
  fromkeys: takes(
    { iterable: anything, value: orNone },
    (_, { iterable, value }) => new PyDict(toList(iterable).map((key) => [key, value])),
  ),
  get: takes({ key: anything, default: orNone }, (self, args) =>
    self.has(args.key) ? self.get(args.key)! : args.default,
  ),
  items: plain((self) => new DictView(self, 'items')),
  keys: plain((self) => new DictView(self, 'keys')),
  pop: takes({ key: anything, default: ifGiven }, (self, { key, default: fallback }) => {
    const value = self.has(key) ? self.get(key) : fallback;
    self.delete(key);
    if (value !== undefined) return value;
    throw new QctlError(`the dict has no key ${repr(key)}`, { hint: didYouMean(str(key), self.keys().map(str)) });
  }),
  popitem: plain((self) => {
    const last = [...self].at(-1);
    if (!last) throw new QctlError('popitem(): dictionary is empty');
    self.delete(last[0]);
    return new PyTuple(last);
  }),
  setdefault: takes({ key: anything, default: orNone }, (self, { key, default: fallback }) =>
    (self.has(key) ? self : self.set(key, fallback)).get(key)!,
  ),
  update(self, args, keywords) {
    update(self, args, keywords);
    return null;
  },
  values: plain((self) => new DictView(self, 'values')),
};
