import { QctlError } from '../../base/diagnostics/diagnostic.ts';
import { didYouMean } from '../../base/diagnostics/near-name.ts';
import { equals, numeric } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { tryIterate, tryLength } from '../../base/python/iterate.ts';
import { COMPARISONS, operate, type Comparison } from '../../base/python/operators.ts';
import { str } from '../../base/python/repr.ts';
import {
  anything,
  calling,
  entryOf,
  plain,
  takes,
  text,
  type Builtin,
  type Table,
} from '../../base/python/signature.ts';
import { isLower, isUpper } from '../../base/python/strings.ts';
import { PyFloat, PyObject, type Keywords, type Value } from '../../base/python/value.ts';
import { hasFilter } from './filters/index.ts';
import { patternOf, REGEX_FLAGS } from './filters/regex.ts';
import { Markup, unmarked } from './markup.ts';
import { Undefined } from './undefined.ts';

type TestFunction = Builtin<Value, void, boolean>;

function comparing(comparison: Comparison, ...names: string[]): Table<TestFunction> {
  const test: TestFunction = takes({ other: anything }, (value, { other }) => COMPARISONS[comparison](value, other));
  return Object.fromEntries([comparison, ...names].map((name) => [name, test]));
}

function isSequence(value: Value): boolean {
  if (value instanceof Undefined) return value.typeName === 'Undefined';
  return tryLength(value) !== undefined && !(value instanceof PyObject && !value.item);
}

const TESTS: Table<TestFunction> = {
  ...comparing('==', 'eq', 'equalto'),
  ...comparing('!=', 'ne'),
  ...comparing('<', 'lt', 'lessthan'),
  ...comparing('<=', 'le'),
  ...comparing('>', 'gt', 'greaterthan'),
  ...comparing('>=', 'ge'),
  in: takes({ seq: anything }, (value, { seq }) => COMPARISONS.in(value, seq)),
  boolean: plain((value) => typeof value === 'boolean'),
  callable: plain((value) => value instanceof PyObject && value.call !== undefined),
  defined: plain((value) => !(value instanceof Undefined)),
  divisibleby: takes({ num: anything }, (value, { num }) => equals(operate('%', value, num), 0)),
  escaped: plain((value) => value instanceof Markup),
  even: plain((value) => equals(operate('%', value, 2), 0)),
  false: plain((value) => value === false),
  filter: plain((value) => hasFilter(str(value))),
  float: plain((value) => value instanceof PyFloat),
  integer: plain((value) => typeof value === 'number' || typeof value === 'bigint'),
  iterable: plain((value) => tryIterate(value) !== undefined),
  list: plain((value) => Array.isArray(value)),
  lower: plain((value) => isLower(str(value))),
  mapping: plain((value) => value instanceof PyDict),
  match: takes({ rgx: text, ...REGEX_FLAGS }, (value, args) => patternOf(args).match(text(value)) !== undefined),
  none: plain((value) => value === null),
  number: plain((value) => numeric(value) !== undefined),
  odd: plain((value) => equals(operate('%', value, 2), 1)),
  sameas: takes({ other: anything }, (value, { other }) => value === other),
  sequence: plain(isSequence),
  string: plain((value) => typeof unmarked(value) === 'string'),
  test: plain((value) => Object.hasOwn(TESTS, str(value))),
  true: plain((value) => value === true),
  undefined: plain((value) => value instanceof Undefined),
  upper: plain((value) => isUpper(str(value))),
};

export function findTest(name: string): TestFunction {
  const test = entryOf(TESTS, name);
  if (test) return test;
  const hint = hasFilter(name) ? `It is a filter: write | ${name}.` : didYouMean(name, Object.keys(TESTS));
  throw new QctlError(`there is no test named '${name}'`, { hint });
}

export function applyTest(name: string, value: Value, args: readonly Value[], keywords: Keywords): boolean {
  return calling(`the test '${name}'`, () => findTest(name)(value, args, keywords));
}
