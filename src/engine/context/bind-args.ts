import { QctlError, QctlErrors, type Diagnostic } from '../../base/diagnostics/diagnostic.ts';
import type { PyDict } from '../../base/python/dict.ts';
import { str } from '../../base/python/repr.ts';
import type { ArgShape, ArgValues } from './arg.ts';

const MEANINGS = new WeakMap<ArgShape, ReadonlyMap<string, string>>();

/** Each accepted name, with the argument that it stands for. */
function meaningsOf(shape: ArgShape): ReadonlyMap<string, string> {
  if (MEANINGS.has(shape)) return MEANINGS.get(shape)!;
  const spellings = Object.entries(shape).flatMap(([name, { facts }]) =>
    [name, ...(facts.aliases ?? [])].map((spelling) => [spelling, name] as const),
  );
  return MEANINGS.set(shape, new Map(spellings)).get(shape)!;
}

/** Every name that a declaration accepts. */
export function argumentNames(shape: ArgShape): string[] {
  return [...meaningsOf(shape).keys()];
}

/** The given names that the declaration does not know. */
export function unknownArguments(shape: ArgShape, given: PyDict): string[] {
  const meanings = meaningsOf(shape);
  return given
    .keys()
    .map(str)
    .filter((key) => !meanings.has(key));
}

/** Reads each argument from the key that it maps to, and throws with every one that is wrong. */
function readInto(
  values: Record<string, unknown>,
  keys: ReadonlyMap<string, string>,
  { owner, shape, given }: { owner: string; shape: ArgShape; given: PyDict },
): Record<string, unknown> {
  const errors: Diagnostic[] = [];
  keys.forEach((key, name) => {
    try {
      values[name] = shape[name]!.read(given.get(key));
    } catch (error) {
      if (!(error instanceof QctlError)) throw error;
      if (shape[name]!.facts.used?.(given) === false) return;
      errors.push({ message: `${owner}: '${key}' ${error.message}`, hint: error.hint, location: given.originOf(key) });
    }
  });
  if (errors[0]) throw new QctlErrors([errors[0], ...errors.slice(1)]);
  return values;
}

/** Each argument that is given, with the key that gives it. */
function keysOf(shape: ArgShape, given: PyDict, wanted?: (name: string) => boolean): Map<string, string> {
  const meanings = meaningsOf(shape);
  const keys = new Map<string, string>();
  given.forEach((_, key) => {
    const name = typeof key === 'string' ? meanings.get(key) : undefined;
    // An argument's own name wins over its other spellings.
    if (name === undefined || (name !== key && given.has(name)) || wanted?.(name) === false) return;
    keys.set(name, key as string);
  });
  return keys;
}

/** Checks the given arguments against their declaration, and throws with every one that is wrong. */
export function bindArguments<Shape extends ArgShape>(owner: string, shape: Shape, given: PyDict): ArgValues<Shape> {
  const keys = keysOf(shape, given);
  const declared = Object.keys(shape);
  for (const name of declared) if (!keys.has(name)) keys.set(name, name);
  // The values are in the order of the declaration, and the errors in that of the file.
  const values = Object.fromEntries(declared.map((name) => [name, undefined]));
  return readInto(values, keys, { owner, shape, given }) as ArgValues<Shape>;
}

/** A warning for each declared argument that is passed over: it is harmless, or it is wrong and not used. */
export function idleArguments(owner: string, shape: ArgShape, given: PyDict): Diagnostic[] {
  return [...keysOf(shape, given)].flatMap(([name, key]): Diagnostic[] => {
    const [{ facts, read }, value, location] = [shape[name]!, given.get(key) ?? null, given.originOf(key)];
    if (facts.ignores?.(value, given)) return [{ message: `${owner}: '${key}' is ignored`, hint: facts.doc, location }];
    try {
      if (facts.used?.(given) === false) read(value);
      return [];
    } catch (error) {
      if (!(error instanceof QctlError)) throw error;
      return [{ message: `${owner}: '${key}' ${error.message}; it is not used here`, hint: facts.doc, location }];
    }
  });
}

/** As `bindArguments` for the wanted ones alone, and with no defaults. */
export function bindGiven<Shape extends ArgShape>(
  owner: string,
  shape: Shape,
  given: PyDict,
  wanted: (name: string) => boolean,
): Partial<ArgValues<Shape>> {
  return readInto({}, keysOf(shape, given, wanted), { owner, shape, given }) as Partial<ArgValues<Shape>>;
}
