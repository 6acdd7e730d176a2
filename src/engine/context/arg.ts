import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { equals, numeric, truthy } from '../../base/python/compare.ts';
import { toValue, type Data } from '../../base/python/data.ts';
import { PyDict } from '../../base/python/dict.ts';
import { sequenceItems } from '../../base/python/iterate.ts';
import { brief, str } from '../../base/python/repr.ts';
import { PyFloat, type Value } from '../../base/python/value.ts';
import { concealUnparsed } from '../../language/secrets/unparsed.ts';

interface ArgFacts {
  /** The type in words, such as "a list of strings". */
  readonly type: string;
  readonly doc: string;
  readonly required?: boolean;
  readonly default?: Value;
  readonly aliases?: readonly string[];
  /** Whether a value is passed over, which is worth a warning. */
  readonly ignores?: (value: Value, given: PyDict) => boolean;
  /** Whether the argument counts, beside the others that are given. */
  readonly used?: (given: PyDict) => boolean;
}

/** One argument of a state or a function. Its declaration yields both its check and its documentation. */
export class Arg<T> {
  constructor(
    readonly facts: ArgFacts,
    /** Gets `undefined` where the argument was not given, and throws where the value is wrong. */
    readonly read: (given: Value | undefined) => T,
  ) {}

  required(): Arg<Exclude<T, undefined>> {
    return new Arg({ ...this.facts, required: true }, (given) => {
      const value = this.read(given);
      if (value === undefined) throw new QctlError('is required');
      return value as Exclude<T, undefined>;
    });
  }

  default(fallback: Data): Arg<Exclude<T, undefined>> {
    const value = toValue(fallback);
    return new Arg({ ...this.facts, default: value }, (given) => {
      const read = this.read(given);
      return (read === undefined ? this.read(value) : read) as Exclude<T, undefined>;
    });
  }

  /** Other spellings of the argument's name. */
  alias(...aliases: string[]): Arg<T> {
    return new Arg({ ...this.facts, aliases }, this.read);
  }

  /** Salt checks a value only as it uses it. So where this does not hold, a wrong one is a warning and not an error. */
  usedIf(used: (given: PyDict) => boolean): Arg<T> {
    return new Arg({ ...this.facts, used }, this.read);
  }

  /** The argument is passed over, with a warning, unless one of these is given too. */
  needs(...others: string[]): Arg<T> {
    const used = (given: PyDict): boolean => others.some((other) => truthy(given.get(other)));
    const doc = `${this.facts.doc} It needs ${others.map((other) => `\`${other}\``).join(' or ')}.`;
    return new Arg({ ...this.facts, doc, used, ignores: (value, given) => truthy(value) && !used(given) }, this.read);
  }
}

export type ArgShape = Readonly<Record<string, Arg<unknown>>>;
export type ArgValues<Shape extends ArgShape> = { [Key in keyof Shape]: ReturnType<Shape[Key]['read']> };

/** An optional argument, for which None means "not given". `parse` returns nothing for a value of the wrong type. */
function custom<T>(type: string, doc: string, parse: (value: Value) => T | undefined): Arg<T | undefined> {
  return new Arg({ type, doc }, (given) => {
    if (given === undefined || given === null) return undefined;
    const value = parse(given);
    if (value !== undefined) return value;
    const error = new QctlError(`must be ${type}, not ${brief(given)}`);
    // It may be a mapping that did not parse.
    throw typeof given === 'string' ? concealUnparsed(error, given) : error;
  });
}

function textOf(value: Value): string | undefined {
  return value === null || value instanceof PyDict || sequenceItems(value) ? undefined : str(value);
}

function textsOf(value: Value): string[] | undefined {
  const texts = (sequenceItems(value) ?? [value]).map(textOf);
  return texts.every((text) => text !== undefined) ? texts : undefined;
}

function numberOf(value: Value): number | undefined {
  const number = typeof value === 'string' && value.trim() ? Number(value) : Number(numeric(value));
  return Number.isNaN(number) ? undefined : number;
}

const integerOf = (value: Value): number | undefined =>
  !(value instanceof PyFloat) && Number.isInteger(numberOf(value)) ? numberOf(value) : undefined;

const isUnset = (given: Value | undefined, saltDefault: Data): boolean =>
  given === undefined || given === null || equals(given, toValue(saltDefault));

const TRUE_OR_FALSE = 'True or False';

export const arg = {
  custom,
  /** Numbers and the like are taken as their text. */
  string: (doc: string): Arg<string | undefined> => custom('a string', doc, textOf),
  /** One string counts as a list of one. */
  strings: (doc: string): Arg<string[] | undefined> => custom('a string or a list of strings', doc, textsOf),
  integer: (doc: string): Arg<number | undefined> => custom('a whole number', doc, integerOf),
  number: (doc: string): Arg<number | undefined> => custom('a number', doc, numberOf),
  /** True, false or not given. */
  boolean: (doc: string): Arg<boolean | undefined> => custom(TRUE_OR_FALSE, doc, truthy),
  flag: (doc: string, fallback = false): Arg<boolean> =>
    new Arg({ type: TRUE_OR_FALSE, doc, default: fallback }, (given) => truthy(given ?? fallback)),
  list: (doc: string): Arg<Value[] | undefined> =>
    custom('a list', doc, (value) => (Array.isArray(value) ? value : sequenceItems(value)?.slice())),
  dict: (doc: string): Arg<PyDict | undefined> =>
    custom('a mapping', doc, (value) => (value instanceof PyDict ? value : undefined)),
  choice: <const Choice extends string>(choices: readonly Choice[], doc: string): Arg<Choice | undefined> =>
    custom(`one of ${choices.join(', ')}`, doc, (value) => choices.find((choice) => choice === textOf(value))),
  /** Anything, with None kept apart from "not given". */
  value: (doc: string): Arg<Value | undefined> => new Arg({ type: 'any value', doc }, (given) => given),
  /** An argument that Salt honours and qctl does not. Any value but None or Salt's default is an error. */
  unsupported: (doc: string, saltDefault: Data = false): Arg<undefined> =>
    new Arg({ type: 'not supported', doc }, (given) => {
      if (isUnset(given, saltDefault)) return undefined;
      throw new QctlError('is not supported by qctl', { hint: doc });
    }),
  /**
   * An argument that changes nothing, or that Salt ignores too. Any value but None or Salt's default is a warning.
   * One that could change what is written, who may read it or what is trusted is `unsupported` instead.
   */
  harmless: (doc: string, saltDefault: Data = false): Arg<undefined> =>
    new Arg({ type: 'ignored', doc, ignores: (value) => !isUnset(value, saltDefault) }, () => undefined),
};
