import type { SourceLocation } from '../../base/diagnostics/diagnostic.ts';
import { equals } from '../../base/python/compare.ts';
import { PyDict } from '../../base/python/dict.ts';
import { repr } from '../../base/python/repr.ts';
import { PyFloat, type Value } from '../../base/python/value.ts';

/** One pillar value that a formula declares. */
export interface Input {
  /** A path such as `mail:port`. */
  readonly key: string;
  /** One of `INPUT_TYPES`. */
  readonly type: string;
  readonly description: string | undefined;
  readonly default: Value | undefined;
  /** For a list, what its items may be. */
  readonly choices: readonly Value[] | undefined;
  readonly required: boolean;
  readonly secret: boolean;
  readonly location: SourceLocation;
}

const isInteger = (value: Value): boolean => typeof value === 'number' || typeof value === 'bigint';

const SIMPLE_TYPES: Readonly<Record<string, (value: Value) => boolean>> = {
  string: (value) => typeof value === 'string',
  integer: isInteger,
  number: (value) => isInteger(value) || value instanceof PyFloat,
  boolean: (value) => typeof value === 'boolean',
  list: Array.isArray,
  mapping: (value) => value instanceof PyDict,
};

export const INPUT_TYPES = [
  ...Object.keys(SIMPLE_TYPES).flatMap((type) => (type === 'list' ? [type] : [type, `list of ${type}s`])),
  'any',
];

const withArticle = (type: string): string => `${type === 'integer' ? 'an' : 'a'} ${type}`;

/** Such as "an integer". */
export const typeInWords = (type: string): string => (type === 'any' ? 'any value' : withArticle(type));

export const itemTypeOf = (type: string): string | undefined => /^list of (\w+)s$/.exec(type)?.[1];

export function hasType(value: Value, type: string): boolean {
  return SIMPLE_TYPES[type]?.(value) ?? true;
}

/** A list or a mapping is only named, since it may hold a secret. */
export function describeValue(value: Value, secret: boolean): string {
  const type = Object.keys(SIMPLE_TYPES).find((name) => hasType(value, name));
  if (!type) return value === null ? 'None' : 'a value of another type';
  return secret || type === 'list' || type === 'mapping' ? withArticle(type) : `the ${type} ${repr(value)}`;
}

/** Why a value does not suit an input, as in "must be an integer, not a list". */
export function misfit(input: Pick<Input, 'type' | 'choices' | 'secret'>, value: Value): string | undefined {
  const { type, choices, secret } = input;
  const itemType = itemTypeOf(type);
  const expected = `must be ${typeInWords(type)}`;
  if (!hasType(value, itemType ? 'list' : type)) return `${expected}, not ${describeValue(value, secret)}`;
  const items = Array.isArray(value) ? value : [value];
  const odd = items.find((item) => !hasType(item, itemType ?? 'any'));
  if (odd !== undefined) return `${expected}, but holds ${describeValue(odd, secret)}`;
  const stray = choices && items.find((item) => !choices.some((choice) => equals(choice, item)));
  if (!choices || stray === undefined) return undefined;
  const among = secret ? 'its choices' : choices.map((choice) => repr(choice)).join(', ');
  if (Array.isArray(value)) return `may hold only ${among}${secret ? '' : `, not ${describeValue(stray, false)}`}`;
  return `must be one of ${among}${secret ? '' : `, not ${describeValue(stray, false)}`}`;
}
