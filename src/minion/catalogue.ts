import type { Catalogue } from '../context/context.ts';

/** Gives each member of each family its full name. */
export function catalogueOf<Definition>(
  families: Readonly<Record<string, Readonly<Record<string, Definition>>>>,
): Catalogue<Definition> {
  const byName = new Map<string, Definition>();
  for (const [family, members] of Object.entries(families)) {
    for (const [name, definition] of Object.entries(members)) byName.set(`${family}.${name}`, definition);
  }
  return { get: (name) => byName.get(name), names: () => [...byName.keys()] };
}
