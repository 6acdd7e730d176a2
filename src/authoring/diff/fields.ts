import { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { Value } from '../../base/python/value.ts';

// A report may come from a qube, so any part of it may be missing or of another type.

export const fieldOf = (value: Value | undefined, key: string): Value | undefined =>
  value instanceof PyDict ? value.get(key) : undefined;

export const textOf = (value: Value | undefined, key: string): string | undefined => {
  const field = fieldOf(value, key) ?? null;
  return field === null ? undefined : str(field);
};

export const itemsOf = (value: Value | undefined): Value[] => (Array.isArray(value) ? value : []);

export const entriesOf = (value: Value | undefined): [string, Value][] =>
  value instanceof PyDict ? [...value].map(([key, item]) => [str(key), item]) : [];
