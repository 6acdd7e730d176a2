import { QctlError, QctlErrors, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { PyDict } from '../render/python/dict.ts';
import { str } from '../render/python/repr.ts';
import type { ArgShape, ArgValues } from './arg.ts';

/** A declaration may have forty arguments, of which a state gives three, so the rest is worked out once. */
interface Prepared {
  /** Each accepted name, with the argument that it stands for. */
  readonly meanings: Map<string, string>;
  /** What the arguments are when they are not given. */
  readonly absent: Record<string, unknown>;
  /** Those that must be read even then: they are required, or their default is a list that must not be shared. */
  readonly alwaysRead: string[];
}

const preparedShapes = new WeakMap<ArgShape, Prepared>();

function prepare(shape: ArgShape): Prepared {
  const known = preparedShapes.get(shape);
  if (known) return known;
  const [meanings, alwaysRead] = [new Map<string, string>(), [] as string[]];
  const absent = Object.keys(shape).map((name): [string, unknown] => {
    const declared = shape[name]!;
    meanings.set(name, name);
    declared.facts.aliases?.forEach((alias) => meanings.set(alias, name));
    const value = declared.facts.required ? undefined : declared.read(undefined);
    if (declared.facts.required || typeof value === 'object') alwaysRead.push(name);
    return [name, value];
  });
  const prepared = { meanings, alwaysRead, absent: Object.fromEntries(absent) };
  preparedShapes.set(shape, prepared);
  return prepared;
}

/** Every name that a declaration accepts. */
export function argumentNames(shape: ArgShape): string[] {
  return [...prepare(shape).meanings.keys()];
}

/** The given names that the declaration does not know. */
export function unknownArguments(shape: ArgShape, given: PyDict): string[] {
  const { meanings } = prepare(shape);
  return given
    .keys()
    .map(str)
    .filter((name) => !meanings.has(name));
}

/** Checks the given arguments against their declaration, and throws with every one that is wrong. */
export function bindArguments<Shape extends ArgShape>(owner: string, shape: Shape, given: PyDict): ArgValues<Shape> {
  const { meanings, absent, alwaysRead } = prepare(shape);
  const values = { ...absent };
  const errors: Diagnostic[] = [];
  const read = (name: string, key: string): void => {
    try {
      values[name] = shape[name]!.read(given.get(key));
    } catch (error) {
      if (!(error instanceof QctlError)) throw error;
      errors.push({ message: `${owner}: '${key}' ${error.message}`, hint: error.hint, location: given.originOf(key) });
    }
  };
  const unread = new Set(alwaysRead);
  given.keys().forEach((key) => {
    const name = typeof key === 'string' ? meanings.get(key) : undefined;
    // An argument's own name wins over its other spellings.
    if (name === undefined || (name !== key && given.has(name))) return;
    read(name, key as string);
    unread.delete(name);
  });
  unread.forEach((name) => read(name, name));
  if (errors[0]) throw new QctlErrors([errors[0], ...errors.slice(1)]);
  return values as ArgValues<Shape>;
}
