import { QctlError } from '../diagnostics/diagnostic.ts';
import { PyDict } from './dict.ts';
import { iterate } from './iterate.ts';
import { repr } from './repr.ts';
import { anything, boundMethod, plain, takes, type Builtin, type Table } from './signature.ts';
import { PyObject, type Value } from './value.ts';

/** Python's set. Python's order changes from run to run; here ints are sorted, and the rest stay as they came. */
export class PySet extends PyObject {
  readonly typeName = 'set';
  readonly members = new PyDict();

  constructor(items: Iterable<Value>) {
    super();
    for (const item of items) this.members.set(item, null);
  }

  union(other: PySet): PySet {
    return new PySet([...this.iterate(), ...other.iterate()]);
  }

  intersection(other: PySet): PySet {
    return new PySet(this.iterate().filter((item) => other.contains(item)));
  }

  difference(other: PySet): PySet {
    return new PySet(this.iterate().filter((item) => !other.contains(item)));
  }

  symmetricDifference(other: PySet): PySet {
    return this.difference(other).union(other.difference(this));
  }

  override iterate(): Value[] {
    const items = this.members.keys();
    return items.every((item) => typeof item === 'number') ? items.sort((a, b) => a - b) : items;
  }

  override length(): number {
    return this.members.size;
  }

  override truthy(): boolean {
    return this.members.size > 0;
  }

  override contains(item: Value): boolean {
    return this.members.has(item);
  }

  override compare(other: Value): number | undefined {
    if (!(other instanceof PySet)) return undefined;
    const [more, fewer] = [this.difference(other).truthy(), other.difference(this).truthy()];
    return more && fewer ? NaN : Number(more) - Number(fewer);
  }

  override equals(other: Value): boolean {
    return this.compare(other) === 0;
  }

  override operate(operator: string, other: Value): Value | undefined {
    return operator === '-' && other instanceof PySet ? this.difference(other) : undefined;
  }

  override attribute(name: string): Value | undefined {
    return boundMethod(SET_METHODS, this, name);
  }

  override names(): string[] {
    return Object.keys(SET_METHODS);
  }

  override toData(): Value {
    return this.iterate();
  }

  override repr(): string {
    return this.truthy() ? `{${this.iterate().map(repr).join(', ')}}` : 'set()';
  }
}

export type SetOperation = 'union' | 'intersection' | 'difference' | 'symmetricDifference';

function combining(operation: SetOperation): Builtin<PySet, void, PySet> {
  return (self, others) =>
    others.reduce<PySet>((all, other) => all[operation](new PySet(iterate(other))), new PySet(self.iterate()));
}

function updating(operation: SetOperation): Builtin<PySet> {
  return (self, others, keywords) => {
    const items = combining(operation)(self, others, keywords).iterate();
    self.members.clear();
    for (const item of items) self.members.set(item, null);
    return null;
  };
}

function relation(holds: (self: PySet, other: PySet) => boolean): Builtin<PySet> {
  return takes({ other: anything }, (self, { other }) => holds(self, new PySet(iterate(other))));
}

const SET_METHODS: Table<Builtin<PySet>> = {
  add: takes({ element: anything }, (self, { element }) => {
    self.members.set(element, null);
    return null;
  }),
  clear: plain((self) => {
    self.members.clear();
    return null;
  }),
  copy: plain((self) => new PySet(self.iterate())),
  difference: combining('difference'),
  difference_update: updating('difference'),
  discard: takes({ element: anything }, (self, { element }) => {
    self.members.delete(element);
    return null;
  }),
  intersection: combining('intersection'),
  intersection_update: updating('intersection'),
  isdisjoint: relation((self, other) => !self.intersection(other).truthy()),
  issubset: relation((self, other) => !self.difference(other).truthy()),
  issuperset: relation((self, other) => !other.difference(self).truthy()),
  pop: plain((self) => {
    const [first] = self.iterate();
    if (first === undefined) throw new QctlError('pop from an empty set');
    self.members.delete(first);
    return first;
  }),
  remove: takes({ element: anything }, (self, { element }) => {
    if (!self.members.delete(element)) throw new QctlError(`${repr(element)} is not in the set`);
    return null;
  }),
  symmetric_difference: combining('symmetricDifference'),
  symmetric_difference_update: updating('symmetricDifference'),
  union: combining('union'),
  update: updating('union'),
};
