import { QctlError, QctlErrors, type Diagnostic } from '../diagnostics/diagnostic.ts';
import type { PyDict } from '../render/python/dict.ts';
import { str } from '../render/python/repr.ts';
import type { ArgShape, ArgValues } from './arg.ts';

/** Every name that a declaration accepts. */
export function argumentNames(shape: ArgShape): string[] {
  return Object.entries(shape).flatMap(([name, { facts }]) => [name, ...(facts.aliases ?? [])]);
}

/** The given names that the declaration does not know. */
export function unknownArguments(shape: ArgShape, given: PyDict): string[] {
  const others = given.keys().filter((key) => !Object.hasOwn(shape, str(key)));
  const known = others.length > 0 ? argumentNames(shape) : [];
  return others.map(str).filter((name) => !known.includes(name));
}

/** Checks the given arguments against their declaration, and throws with every one that is wrong. */
export function bindArguments<Shape extends ArgShape>(owner: string, shape: Shape, given: PyDict): ArgValues<Shape> {
  const values: Record<string, unknown> = {};
  const errors: Diagnostic[] = [];
  for (const [name, declared] of Object.entries(shape)) {
    const key = given.has(name) ? name : (declared.facts.aliases?.find((alias) => given.has(alias)) ?? name);
    try {
      values[name] = declared.read(given.get(key));
    } catch (error) {
      if (!(error instanceof QctlError)) throw error;
      errors.push({ message: `${owner}: '${key}' ${error.message}`, hint: error.hint, location: given.originOf(key) });
    }
  }
  const [first, ...rest] = errors;
  if (first) throw new QctlErrors([first, ...rest]);
  return values as ArgValues<Shape>;
}
