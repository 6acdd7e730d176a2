import { QctlError } from '../diagnostics/diagnostic.ts';
import { didYouMean } from '../diagnostics/near-name.ts';
import { numeric, truthy } from './compare.ts';
import { PyDict } from './dict.ts';
import { typeName } from './repr.ts';
import { PyFunction, PyObject, requireDefined, type Keywords, type Value } from './value.ts';

export const NO_KEYWORDS: Keywords = new Map();

/** A call that does not fit. Its message goes on from the name of what was called. */
export class ArgumentError extends QctlError {}

/** Checks one argument, which is `undefined` where the call left it out. */
export type Parameter<T> = (value: Value | undefined, name?: string) => T;

/** A method, filter or test. `self` is what stands before the dot, the bar or the `is`. */
export type Builtin<Self, Context = void, Result = Value> = (
  self: Self,
  args: readonly Value[],
  keywords: Keywords,
  context: Context,
) => Result;

export type WaitingMethod<Self> = Builtin<Self, void, Value | Promise<Value>>;

export type Table<T> = Readonly<Record<string, T>>;

/** A table's own entry, never one that JavaScript adds to every object. */
export function entryOf<T>(table: Table<T>, name: string): T | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

export function wrongType(value: Value, expected: string, name?: string): ArgumentError {
  requireDefined(value);
  return new ArgumentError(`needs ${expected}${name ? ` for '${name}'` : ''}, not ${typeName(value)}`);
}

export const anything: Parameter<Value> = (value, name) => {
  if (value === undefined) throw new ArgumentError(name ? `needs the argument '${name}'` : 'needs an argument');
  return value;
};

export const text: Parameter<string> = (value, name) => {
  if (typeof value === 'string') return value;
  const data = value instanceof PyObject ? value.toData?.() : undefined;
  if (typeof data === 'string') return data;
  throw wrongType(anything(value, name), 'a string', name);
};

export const integer: Parameter<number> = (value, name) => {
  if (typeof value === 'number' || typeof value === 'boolean' || typeof value === 'bigint') return Number(value);
  throw wrongType(anything(value, name), 'an integer', name);
};

export const real: Parameter<number> = (value, name) => {
  const given = anything(value, name);
  const number = numeric(given);
  if (number === undefined) throw wrongType(given, 'a number', name);
  return Number(number);
};

export function asDict(value: Value): PyDict {
  if (value instanceof PyDict) return value;
  throw wrongType(value, 'a dict');
}

/** False unless given. */
export const flag: Parameter<boolean> = (value) => truthy(value);

/** Tells None from an argument that was left out. */
export const ifGiven: Parameter<Value | undefined> = (value) => value;

export function withDefault<T>(parameter: Parameter<T>, fallback: NoInfer<T>): Parameter<T> {
  return (value, name) => (value === undefined ? fallback : parameter(value, name));
}

/** None counts as left out. */
export function optional<T>(parameter: Parameter<T>): Parameter<T | undefined> {
  return (value, name) => (value === undefined || value === null ? undefined : parameter(value, name));
}

type Bound<P extends Table<Parameter<unknown>>> = { [Name in keyof P]: ReturnType<P[Name]> };

/** A builtin that takes these parameters, by position or by name. */
export function takes<Self, Context, Result, P extends Table<Parameter<unknown>>>(
  parameters: P,
  body: (self: Self, args: Bound<P>, context: Context) => Result,
): Builtin<Self, Context, Result> {
  return (self, args, keywords, context) => {
    const names = Object.keys(parameters);
    if (args.length > names.length) {
      throw new ArgumentError(`takes at most ${names.length} argument(s), but got ${args.length}`);
    }
    keywords.forEach((_, name) => {
      const position = names.indexOf(name);
      if (position < 0) throw new ArgumentError(`has no argument '${name}'`, { hint: didYouMean(name, names) });
      if (position < args.length) throw new ArgumentError(`got two values for '${name}'`);
    });
    const bound: Record<string, unknown> = {};
    names.forEach((name, i) => (bound[name] = parameters[name]!(i < args.length ? args[i] : keywords.get(name), name)));
    return body(self, bound as Bound<P>, context);
  };
}

/** A builtin that takes no argument. */
export function plain<Self, Context, Result>(
  body: (self: Self, context: Context) => Result,
): Builtin<Self, Context, Result> {
  return takes({}, (self: Self, _, context: Context) => body(self, context));
}

/** Runs a call, and says what was called if its arguments do not fit. */
export function calling<T>(what: string, call: () => T): T {
  const rename = (error: unknown): never => {
    throw error instanceof ArgumentError ? new QctlError(`${what} ${error.message}`, { hint: error.hint }) : error;
  };
  try {
    const result = call();
    return result instanceof Promise ? (result.catch(rename) as T) : result;
  } catch (error) {
    return rename(error);
  }
}

export function boundMethod<Self>(
  methods: Table<WaitingMethod<Self>>,
  self: Self,
  name: string,
): PyFunction | undefined {
  const method = entryOf(methods, name);
  return (
    method && new PyFunction(name, (args, keywords) => calling(`${name}()`, () => method(self, args, keywords)), self)
  );
}
