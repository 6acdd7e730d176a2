import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { PyDict } from '../../base/python/dict.ts';
import { limitExceeded, MAX_RANGE } from '../../base/python/limits.ts';
import { DICT_METHODS, update } from '../../base/python/methods/dict.ts';
import { PyRange } from '../../base/python/range.ts';
import { repr, str } from '../../base/python/repr.ts';
import {
  anything,
  ArgumentError,
  boundMethod,
  calling,
  integer,
  plain,
  takes,
  withDefault,
  type Builtin,
  type Table,
} from '../../base/python/signature.ts';
import { PyFunction, PyObject, type Keywords, type Value } from '../../base/python/value.ts';
import type { CallSite } from './lookup.ts';
import { loremIpsum } from './lorem-ipsum.ts';
import { valueOf } from './scope.ts';

export class Namespace extends PyObject {
  readonly typeName = 'Namespace';

  constructor(readonly values: PyDict) {
    super();
  }

  override attribute(name: string): Value | undefined {
    return this.values.get(name);
  }

  override names(): string[] {
    return this.values.keys().map(str);
  }

  override repr(): string {
    return `<Namespace ${repr(this.values)}>`;
  }
}

class Cycler extends PyObject {
  readonly typeName = 'Cycler';
  position = 0;

  constructor(readonly items: readonly Value[]) {
    super();
    anything(items[0]);
  }

  get current(): Value {
    return this.items[this.position % this.items.length]!;
  }

  override attribute(name: string): Value | undefined {
    return name === 'current' ? this.current : boundMethod(CYCLER_METHODS, this, name);
  }
}

const CYCLER_METHODS: Table<Builtin<Cycler>> = {
  next: plain((self) => self.items[self.position++ % self.items.length]!),
  reset: plain((self) => {
    self.position = 0;
    return null;
  }),
};

class DictType extends PyObject {
  readonly typeName = 'type';

  constructor(private readonly name: 'dict' | 'odict') {
    super();
  }

  override call(args: readonly Value[], keywords: Keywords): Value {
    const dict = new PyDict();
    dict.ordered = this.name === 'odict';
    return calling(`${this.name}()`, () => update(dict, args, keywords));
  }

  override attribute(name: string): Value | undefined {
    return name === 'fromkeys' ? boundMethod(DICT_METHODS, new PyDict(), name) : undefined;
  }
}

/** A global that needs more than its arguments. The evaluator tells it where it is called. */
export class SiteFunction extends PyObject {
  readonly typeName = 'function';

  constructor(readonly body: (site: CallSite, args: readonly Value[]) => Value | Promise<Value>) {
    super();
  }
}

function showFullContext({ frame }: CallSite): PyDict {
  const shown = (value: Value): Value => (value instanceof PyObject ? value.repr() : value);
  return new PyDict(Array.from(frame.run.top.visible(), ([name, variable]) => [name, shown(valueOf(variable))]));
}

/** `ifelse(target, value, ..., default)`: the value after the first target that matches, or that is True. */
function ifElse(site: CallSite, args: readonly Value[]): Promise<Value> {
  if (args.length % 2 === 0) throw new QctlError('ifelse() takes pairs of a target and a value, then a default');
  const choices = new PyDict();
  for (let i = 0; i < args.length; i += 2) {
    const [target, value] = i + 1 < args.length ? [args[i]!, args[i + 1]!] : [true, args[i]!];
    const key = target === true ? '*' : target;
    if (key !== false && !choices.has(key)) choices.set(key, value);
  }
  return site.callSalt('match.filter_by', choices);
}

function range(args: readonly Value[], keywords: Keywords): PyRange {
  if (args.length < 1 || args.length > 3 || keywords.size > 0) throw new ArgumentError('takes one to three integers');
  const [start = 0, stop = 0, step = 1] = (args.length === 1 ? [0, ...args] : args).map((arg) => integer(arg));
  const numbers = new PyRange(start, stop, step);
  if (numbers.length() > MAX_RANGE) throw limitExceeded('the range is', MAX_RANGE, 'numbers');
  return numbers;
}

const FUNCTIONS: Table<Builtin<null>> = {
  range: (_, args, keywords) => range(args, keywords),
  namespace: (_, args, keywords) => new Namespace(update(new PyDict(), args, keywords)),
  cycler: (_, args) => new Cycler(args),
  joiner: takes({ sep: withDefault(anything, ', ') }, (_, { sep }) => {
    let calls = 0;
    return new PyFunction('joiner', () => (calls++ > 0 ? sep : ''));
  }),
  lipsum: loremIpsum,
  raise: takes({ msg: anything }, (_, { msg }) => {
    throw new QctlError(str(msg));
  }),
};

export const GLOBALS: ReadonlyMap<string, Value> = new Map<string, Value>([
  ...Object.keys(FUNCTIONS).map((name) => [name, boundMethod(FUNCTIONS, null, name)!] as const),
  ['dict', new DictType('dict')],
  ['odict', new DictType('odict')],
  ['show_full_context', new SiteFunction(showFullContext)],
  ['ifelse', new SiteFunction(ifElse)],
]);
